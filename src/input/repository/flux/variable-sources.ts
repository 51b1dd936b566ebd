// Whether an item of substituteFrom that no Kustomization deploys is a mistake. It is often made with the cluster.
import { Finding } from '../../../findings/finding';
import { getOrInsert, leavesOf, memoize, text } from '../../../manifest/json';
import { NearNames } from '../../../manifest/near-names';
import { Document, nameOf } from '../../../manifest/resource';
import { isFluxObject } from '../../../model/flux';
import { decodeLoosely } from '../../files/decode';
import { unlessRefused } from '../../files/refusal';
import { Repository } from '../repository';
import { RepositoryScan } from '../scan';
import { FluxCluster, Layer } from './cluster';
import { titleOfObject } from './post-build';

/** What sets a cluster up, or tells a person how to. */
const SETUP_FILE =
  /\.(tf|tofu|hcl|tpl|tmpl|j2|sh|bash|ps1|py|ts|go|nix|md|toml|just|ya?ml|bicep)$|(^|\/)(Makefile|\.?justfile)$/i;
const FOR_SETUP = /bootstrap|terraform|ansible|talos/i;

function isData({ body }: Document): boolean {
  return body.apiVersion === 'v1' && ['ConfigMap', 'Secret'].includes(body.kind);
}

/** An operator is asked to copy it to other namespaces. */
function isCopied({ body }: Document): boolean {
  return Object.keys({ ...body.metadata?.annotations, ...body.metadata?.labels }).some((key) =>
    /reflect|replicat|kubed|sync|clone/.test(key),
  );
}

export class VariableSources {
  private readonly setupTexts = memoize(async () => {
    const { checkout } = this.repository;
    const manifests = new Set(this.scan.manifests);
    const isSetup = (file: string): boolean =>
      SETUP_FILE.test(file) && !/kustomization\.ya?ml$/.test(file) && (!manifests.has(file) || FOR_SETUP.test(file));
    const files = (await this.repository.filesOf(checkout)).filter(isSetup);
    return files
      .map((file) => unlessRefused(() => decodeLoosely(checkout.read(file))) ?? '')
      .filter((each) => !each.includes('substituteFrom'));
  });
  private readonly known = new Map<string, Promise<boolean>>();

  public constructor(
    private readonly repository: Repository,
    private readonly scan: RepositoryScan,
  ) {}

  public async missingIn({ bootstrap, layers, documents }: FluxCluster): Promise<Map<Layer, Finding[]>> {
    const isWhole =
      !!bootstrap &&
      layers.every(
        ({ flux, reading }) => flux.kind !== 'Kustomization' || reading.documents.length > 0 || reading.complete,
      );
    const indexOf = memoize((host: string) => {
      const all = documents.get(host) ?? [];
      const data = all.filter(isData).map((document) => ({ name: nameOf(document.body), document }));
      const makers = all.filter((each) =>
        isData(each) ? isCopied(each) : !(isFluxObject(each.body) && each.body.kind === 'Kustomization'),
      );
      return { data, near: new NearNames(data), words: new Set(makers.flatMap(({ body }) => leavesOf(body))) };
    });
    const found = new Map<Layer, Finding[]>();
    for (const layer of layers) {
      const { flux, host, built } = layer;
      for (const { kind, name } of built?.variables.unread.filter(({ optional }) => !optional) ?? []) {
        const { data, near, words } = indexOf(host);
        if (name.includes('${') || words.has(name) || (await this.isInSetup(name))) continue;
        const isHashed = (each: string): boolean =>
          each.startsWith(name) && /^-[\da-z]{10}$/.test(each.slice(name.length));
        const like = (data.find((each) => each.name === name || isHashed(each.name)) ?? near.slipFor(name))?.document;
        // A Secret is made by hand far more often than not.
        if (!like && !(isWhole && kind === 'ConfigMap')) continue;
        const hint = like
          ? `. There is ${titleOfObject(like)} in ${text(like.body.metadata?.namespace) || 'no namespace'}`
          : '';
        const cause = `Kustomization ${flux.name} takes variables from ${kind}/${name}, which nothing deploys to ${flux.namespace}, so Flux applies nothing of it${hint}`;
        const fix =
          like && isHashed(nameOf(like.body))
            ? 'set disableNameSuffixHash for its generator'
            : "correct the name, deploy it to the Kustomization's namespace, or waive this if it is made outside Git";
        const sameCause = JSON.stringify([kind, flux.namespace, name]);
        getOrInsert(found, layer, () => []).push({
          id: 'missing-variable-source',
          severity: 'warning',
          origin: flux.document.origin,
          cause,
          fix,
          sameCause,
        });
      }
    }
    return found;
  }

  private isInSetup(name: string): Promise<boolean> {
    const pattern = new RegExp(`(?<![\\w-])${name.replace(/\W/g, '\\$&')}(?![\\w-])`);
    return getOrInsert(this.known, name, async () =>
      (await this.setupTexts(undefined)).some((each) => pattern.test(each)),
    );
  }
}
