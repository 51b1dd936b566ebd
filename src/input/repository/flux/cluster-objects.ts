import { isDeepStrictEqual } from 'node:util';
import { list, text } from '../../../manifest/json';
import { Document, groupOf, nameOf } from '../../../manifest/resource';

const GROUPS = ['', 'source.toolkit.fluxcd.io', 'source.extensions.fluxcd.io'];

/** One question to a cluster, and the answer that it got. */
export interface Asked {
  readonly address: readonly [host: string, kind: string, namespace: string, name: string];
  readonly found: Document | undefined;
}

/** The objects that Flux's controllers look up, in a cluster and in those that it deploys to. */
export class ClusterObjects {
  private readonly byKey = new Map<string, Document>();

  /** @param earlier answers where these have nothing yet */
  public constructor(private earlier?: ClusterObjects) {}

  /** An ArtifactGenerator stands for the artifacts that it makes. */
  public add(host: string, documents: readonly Document[]): void {
    for (const document of documents) {
      const { body } = document;
      if (!GROUPS.includes(groupOf(body.apiVersion))) continue;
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
    const [host, kind, , name] = address;
    const own = this.byKey.get(JSON.stringify(address)) ?? this.byKey.get(JSON.stringify([host, kind, '', name]));
    return own ?? this.earlier?.find(...address);
  }

  public agreesWith(asked: readonly Asked[]): boolean {
    return asked.every(({ address, found }) => isDeepStrictEqual(this.find(...address)?.body, found?.body));
  }
}
