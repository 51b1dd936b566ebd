import { isDeepStrictEqual } from 'node:util';
import { appendTo, getOrInsert, KubeObject, leavesOf, list, text } from '../../../manifest/json';
import { Document, groupOf, nameOf } from '../../../manifest/resource';
import { keysOf } from '../../../model/keys';
import { ObjectIndex } from '../../../model/object-index';

/** Asked for in the place of a kind, it gives a Secret that an operator makes, if its keys are known. It has no values. */
export const MADE_SECRET = 'made Secret';

/** Asked for in the same way, with no namespace or name, it gives what may add variables to every Kustomization. */
export const MUTATOR = 'mutator';

/** A webhook, a policy, or by its name the chart of a webhook. */
function mutatesKustomizations({ kind, metadata, spec, webhooks }: KubeObject): boolean {
  if (kind === 'MutatingWebhookConfiguration')
    return list(webhooks).some((each) => leavesOf(each?.rules).includes('kustomize.toolkit.fluxcd.io'));
  if (kind === 'HelmRelease') return /kustomiz.*mutat|mutat.*kustomiz/.test(text(metadata?.name));
  return kind.endsWith('Policy') && /"mutat.*postBuild/.test(JSON.stringify(spec ?? {}));
}

const GROUPS = ['', 'source.toolkit.fluxcd.io', 'source.extensions.fluxcd.io'];

/** One question to a cluster, and the answer that it got. */
export interface Asked {
  readonly address: readonly [host: string, kind: string, namespace: string, name: string];
  readonly found: Document | undefined;
}

/** The objects that Flux's controllers look up, in a cluster and in those that it deploys to. */
export class ClusterObjects {
  private readonly byKey = new Map<string, Document>();
  /** By cluster and namespace. */
  private readonly others = new Map<string, Document[]>();
  private readonly indexes = new Map<string, ObjectIndex>();

  /** @param earlier answers where these have nothing yet */
  public constructor(private earlier?: ClusterObjects) {}

  /** An ArtifactGenerator stands for the artifacts that it makes. */
  public add(host: string, documents: readonly Document[]): void {
    for (const document of documents) {
      const { body } = document;
      if (mutatesKustomizations(body)) getOrInsert(this.byKey, JSON.stringify([host, MUTATOR, '', '']), () => document);
      if (!GROUPS.includes(groupOf(body.apiVersion))) {
        const place = `${host} ${text(body.metadata?.namespace)}`;
        appendTo(this.others, place, document);
        this.indexes.delete(place);
        continue;
      }
      const isGenerator = body.kind === 'ArtifactGenerator';
      for (const name of isGenerator ? list(body.spec?.artifacts).map((each) => each?.name) : [nameOf(body)]) {
        const key = JSON.stringify([
          host,
          isGenerator ? 'ExternalArtifact' : body.kind,
          text(body.metadata?.namespace),
          name,
        ]);
        if (!this.byKey.has(key)) this.byKey.set(key, document);
      }
    }
  }

  /** Once all is added. */
  public close(): void {
    this.earlier = undefined;
  }

  /** One with no namespace is applied by hand, into whichever is wanted. */
  public find(...address: Asked['address']): Document | undefined {
    const [host, kind, namespace, name] = address;
    if (kind === MADE_SECRET) return this.made(host, namespace, name) ?? this.earlier?.find(...address);
    const own = this.byKey.get(JSON.stringify(address)) ?? this.byKey.get(JSON.stringify([host, kind, '', name]));
    return own ?? this.earlier?.find(...address);
  }

  private made(host: string, namespace: string, name: string): Document | undefined {
    const index = getOrInsert(
      this.indexes,
      `${host} ${namespace}`,
      (place) => new ObjectIndex(this.others.get(place) ?? []),
    );
    const known = keysOf(index, { group: '', kind: 'Secret', namespace, name });
    if (!known) return undefined;
    const data = Object.fromEntries([...known.keys].map((key) => [key, '']));
    return {
      body: { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, data },
      origin: known.source.origin,
    };
  }

  public agreesWith(asked: readonly Asked[]): boolean {
    return asked.every(({ address, found }) => isDeepStrictEqual(this.find(...address)?.body, found?.body));
  }
}
