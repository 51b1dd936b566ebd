// What the scripts, helmfiles and notes of a repository put into a cluster before Flux runs.
import { memoize } from '../../../manifest/json';
import { ANY_NAMESPACE } from '../../../model/unit';
import { decodeLoosely } from '../../files/decode';
import { unlessRefused } from '../../files/refusal';
import { isDocumentation } from '../file-names';
import { Repository } from '../repository';
import { RepositoryScan } from '../scan';

/** What sets a cluster up, or tells a person how to. */
const SETUP_FILE =
  /\.(tf|tofu|hcl|tpl|tmpl|gotmpl|j2|sh|bash|ps1|py|ts|go|nix|md|toml|just|ya?ml|bicep)$|(^|\/)(Makefile|\.?justfile)$/i;
const FOR_SETUP = /bootstrap|terraform|ansible|talos/i;
/** A workflow makes a cluster for a test. */
const OF_WORKFLOW = /^\.(github|forgejo|gitea)\//;

const BY_KUBECTL = /\bcreate +(?:namespace|ns) +["']?([\w${][\w-]*)/g;
const BY_TERRAFORM = /resource +"kubernetes_namespace(?:_v1)?"[^}]*?\bname *= *"([\w$][\w-]*)/g;
const BY_HELM = /^(?=.*--create-namespace).*? (?:-n|--namespace)[ =]["']?([\w${][\w-]*)/gm;
/** Helmfile creates the namespace of a release. */
const OF_RELEASE = /^ {2,4}namespace: *["']?([\w-]+)/gm;

function namespacesIn({ file, text }: SetupFile): string[] {
  const [commands, [, releases = '']] = [text.replace(/\\\r?\n/g, ' '), text.split(/^releases:/m)];
  const byHelm = commands.includes('--create-namespace') ? commands.matchAll(BY_HELM) : [];
  const found = [
    ...commands.matchAll(BY_KUBECTL),
    ...text.matchAll(BY_TERRAFORM),
    ...byHelm,
    ...releases.matchAll(OF_RELEASE),
  ];
  return found.flatMap(([, name]) => (/^\w/.test(name) ? name : isDocumentation(file) ? [] : ANY_NAMESPACE));
}

interface SetupFile {
  readonly file: string;
  readonly text: string;
}

export class ClusterSetup {
  /** Whether it has this name, other than where it shows a Kustomization. */
  public readonly mentions = memoize((name: string) => {
    const pattern = new RegExp(`(?<![\\w-])${name.replace(/\W/g, '\\$&')}(?![\\w-])`);
    return this.files.some(({ text }) => pattern.test(text) && !text.includes('substituteFrom'));
  });
  public readonly namespaces: readonly string[];

  private constructor(private readonly files: readonly SetupFile[]) {
    this.namespaces = [...new Set(files.filter(({ file }) => !OF_WORKFLOW.test(file)).flatMap(namespacesIn))];
  }

  public static async of(repository: Repository, scan: RepositoryScan): Promise<ClusterSetup> {
    const { checkout } = repository;
    const manifests = new Set(scan.manifests);
    const isSetup = (file: string): boolean =>
      SETUP_FILE.test(file) && !/kustomization\.ya?ml$/.test(file) && (!manifests.has(file) || FOR_SETUP.test(file));
    // Files that are taken as they lie may be in any folder, however large.
    const files = repository.reading.scanned.length > 0 ? (await repository.filesOf(checkout)).filter(isSetup) : [];
    return new ClusterSetup(
      files.map((file) => ({ file, text: unlessRefused(() => decodeLoosely(checkout.read(file))) ?? '' })),
    );
  }
}
