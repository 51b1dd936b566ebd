// Whether an item of substituteFrom that no Kustomization deploys is a mistake. It is often made with the cluster.
import { Finding } from '../../../findings/finding';
import { getOrInsert, leavesOf, memoize, text } from '../../../manifest/json';
import { NearNames } from '../../../manifest/near-names';
import { Document, nameOf } from '../../../manifest/resource';
import { isFluxObject } from '../../../model/flux';
import { FluxCluster, Layer } from './cluster';
import { titleOfObject } from './post-build';
import { ClusterSetup } from './setup';

function isData({ body }: Document): boolean {
  return body.apiVersion === 'v1' && ['ConfigMap', 'Secret'].includes(body.kind);
}

/** An operator is asked to copy it to other namespaces. */
function isCopied({ body }: Document): boolean {
  return Object.keys({ ...body.metadata?.annotations, ...body.metadata?.labels }).some((key) =>
    /reflect|replicat|kubed|sync|clone/.test(key),
  );
}

export function missingVariableSources(
  { bootstrap, layers, documents }: FluxCluster,
  setup: ClusterSetup,
): Map<Layer, Finding[]> {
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
      if (name.includes('${') || words.has(name) || setup.mentions(name)) continue;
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
