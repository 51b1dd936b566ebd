export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
export const CHART_FILE = 'Chart.yaml';
export const MANIFEST_FILE = /\.(ya?ml|json)$/i;
export const BUNDLE_HEADER = /^# cdk8s-waves: \{/m;

/** Folders that hold no part of a deployment, unless an Application says so. */
export function isPassedOver(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules';
}

/** Goes by the text, since the file may be a template that does not parse. */
export function mentionsApplication(text: string): boolean {
  return text.includes('argoproj.io/') && /^[^#\n]*?\bkind"?: *["']?Application(Set)?["']? *(,|#|\r|$)/m.test(text);
}

export function mentionsFluxKustomization(text: string): boolean {
  return (
    text.includes('fluxcd.io/') && /^[^#\n]*?\bapiVersion"?: *["']?kustomize\.toolkit\.fluxcd\.io\x2Fv/m.test(text)
  );
}

/** The chart of a FluxInstance has that object's `spec` under `instance` in its values. */
export function mentionsFluxStart(text: string): boolean {
  return mentionsFluxKustomization(text) || (/\bsync"?:/.test(text) && /FluxInstance|\binstance"?:/.test(text));
}

/** Git keeps credentials there, and runs what it finds there. */
export function isInGitFolder(path: string): boolean {
  return /(^|[\\/])\.git([\\/]|$)/i.test(path);
}

const EXAMPLE_FOLDER =
  /(^|\/)_?(docs?|examples?|samples?|templates?|boilerplates?|skeletons?|scaffolds?|starters|testdata|tests?\/(data|fixtures)|hack|scripts|archived?|deprecated|disabled)\/|[._-](disabled?|deprecated|archived)\//i;
/** Within a name, as in email-template-config.yaml, "template" says what the object is for. */
const EXAMPLE_FILE = /(^|[/._-])((example|sample|tmpl)[._-]|template\.)[^/]*$|(^|[/.])_?template[_-][^/]*$/i;

/** Whether its path says that it is there to be copied, or to be filled in. A folder's path ends in a slash. */
export function isExample(path: string): boolean {
  return EXAMPLE_FOLDER.test(path) || EXAMPLE_FILE.test(path);
}

export function isDocumentation(path: string): boolean {
  return /(\.(md|adoc|rst)|(^|\/)(LICENSE|OWNERS|CODEOWNERS|\.gitignore|\.gitkeep))$/i.test(path);
}
