import { X509Certificate } from 'node:crypto';
import { isRecord, list, text, Untyped } from '../../manifest/json';

/** What may be shown of an entry: never its key. */
export interface StoredCertificate {
  readonly resolver: string;
  readonly index: number;
  /** The main name first. */
  readonly names: readonly string[];
  /** Undefined if the certificate cannot be read. */
  readonly expires?: Date;
}

/** Traefik's acme.json, as it was read at one moment. */
export class AcmeStore {
  /** Undefined for a damaged store. The parser's own message is dropped, because it quotes the text. */
  public static parse(content: string): AcmeStore | undefined {
    try {
      const resolvers = content === '' ? {} : JSON.parse(content);
      return isRecord(resolvers) && Object.values(resolvers).every(isRecord)
        ? new AcmeStore(content, resolvers)
        : undefined;
    } catch {
      return undefined;
    }
  }

  public readonly certificates: readonly StoredCertificate[];

  private constructor(
    public readonly content: string,
    private readonly resolvers: Record<string, Untyped>,
  ) {
    this.certificates = Object.entries(resolvers).flatMap(([resolver, block]) =>
      list(block.Certificates).map((entry, index) => ({
        resolver,
        index,
        names: [entry?.domain?.main, ...list(entry?.domain?.sans)]
          .map((name) => text(name).toLowerCase())
          .filter(Boolean),
        expires: expiryOf(text(entry?.certificate)),
      })),
    );
  }

  /** The store's text without these entries. Accounts, and fields that we do not know, stay. */
  public without(removed: readonly StoredCertificate[]): string {
    const resolvers = structuredClone(this.resolvers);
    for (const { resolver, index } of [...removed].sort((a, b) => b.index - a.index))
      resolvers[resolver].Certificates.splice(index, 1);
    return JSON.stringify(resolvers, undefined, 2);
  }
}

function expiryOf(base64Chain: string): Date | undefined {
  try {
    return new Date(new X509Certificate(Buffer.from(base64Chain, 'base64')).validTo);
  } catch {
    return undefined;
  }
}
