// The files that Kustomize is given. All that can name a file is written from what we parsed, so that Kustomize cannot
// find a reference in it that we did not. The rest names none, and is copied, since Kustomize reads some scalars in its own way.
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { list, text } from '../../../manifest/json';
import { pathFrom } from '../../../manifest/root-paths';
import { decodeLoosely } from '../../files/decode';
import { parseAsKustomize } from '../../files/parse';
import { blaming } from '../../files/refusal';
import { NotRead } from '../../unit';
import { RenderSandbox } from '../render-sandbox';
import { copyChartFiles, localChart, mayLoadSchemas } from './chart';
import { Fields, PLUGIN_FIELDS, RESOURCE_FIELDS, withItems } from './kustomize-fields';
import { BuildPart, KustomizeBuild } from './kustomize-build';
import { PartialBuild } from './kustomize-partial';

export const WITH_ORIGINS = 'originAnnotations';

/** JSON that means the same as YAML, which takes some of these characters for line breaks and refuses the others. */
function asYaml(...documents: readonly Fields[]): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const lines = documents.map((each) =>
    JSON.stringify(each).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escape),
  );
  return lines.join('\n---\n');
}

/** Kustomize expands aliases without limit. So text that may have one must parse, which holds it to our limits. */
function refuseAliasBombs({ checkout, inputs }: BuildPart): void {
  const judge = (content: Buffer | string, file: string): void => {
    const written = typeof content === 'string' ? content : decodeLoosely(content);
    if (/&[\w-]/.test(written) && /\*[\w-]/.test(written)) parseAsKustomize(content, file);
  };
  const defaults = [...inputs.localCharts].map((folder) => posix.join(folder, 'values.yaml'));
  for (const file of [...inputs.yamlFiles, ...defaults.filter((path) => checkout.isFile(path))]) {
    judge(checkout.read(file), checkout.shown(file));
  }
  for (const { patch, file } of inputs.inlinePatches) blaming({ file: checkout.shown(file) }, () => judge(patch, file));
}

/** Kustomize refuses an empty one, as when every resource is commented out, and a field of ours would hide that. */
function withOrigins(fields: Fields): Fields {
  const isEmpty = Object.entries(fields).every(
    ([key, value]) => value === null || key === 'apiVersion' || key === 'kind',
  );
  return isEmpty
    ? fields
    : { ...fields, buildMetadata: [...new Set([...list(fields.buildMetadata).map(text), WITH_ORIGINS])] };
}

function copyFiles({ checkout, inputs }: BuildPart, root: string): void {
  for (const folder of inputs.folders) mkdirSync(join(root, folder), { recursive: true });
  for (const file of inputs.files) checkout.copy(file, join(root, file));
  for (const folder of inputs.localCharts) {
    const chart = localChart(checkout, folder);
    if (mayLoadSchemas(checkout, chart)) throw new NotRead(`Helm might load schemas for ${checkout.shown(folder)}`);
    copyChartFiles(checkout, chart, join(root, folder));
  }
}

function copyLinks({ inputs }: BuildPart, root: string): void {
  for (const [link, target] of [...inputs.links].sort(([a], [b]) => a.length - b.length)) {
    mkdirSync(dirname(join(root, link)), { recursive: true });
    if (!existsSync(join(root, link))) symlinkSync(join(root, target), join(root, link), 'junction');
  }
}

/** Copies each part into a folder of its own, and returns those.  */
export function copyBuild(
  build: KustomizeBuild,
  sandbox: RenderSandbox,
  partial?: PartialBuild,
): Map<BuildPart, string> {
  build.parts.forEach(refuseAliasBombs);
  const roots = new Map(build.parts.map((part) => [part, sandbox.newFolder()]));
  for (const [part, root] of roots) {
    const { configurations, inlineConfigurations, kustomizations } = part.inputs;
    partial?.refuseRemote([...configurations.values(), ...inlineConfigurations.values()]);
    copyFiles(part, root);
    for (const [file, all] of configurations) writeFileSync(join(root, file), asYaml(...all));
    for (const [file, written] of kustomizations) {
      const readable = partial?.fieldsOf(part, posix.dirname(file), written) ?? written;
      const local = withItems(readable, [...RESOURCE_FIELDS, 'components'], (item) => {
        const base = build.ownBases.get(item);
        return [base ? pathFrom(dirname(join(root, file)), join(roots.get(base)!, base.path)) : item];
      });
      const fields = withItems(local, PLUGIN_FIELDS, (item) => [
        inlineConfigurations.has(item) ? asYaml(...inlineConfigurations.get(item)!) : item,
      ]);
      const isTop = part === build.parts[0] && posix.dirname(file) === part.path;
      writeFileSync(join(root, file), asYaml(isTop ? withOrigins(fields) : fields));
    }
    copyLinks(part, root);
  }
  return roots;
}
