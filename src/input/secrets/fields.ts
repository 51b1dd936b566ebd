import { credentialsIn } from '../../findings/credentials';
import { isSecret } from '../../findings/secret-mask';
import { Keys, KubeObject, leavesOf } from '../../manifest/json';
import { Document, UnsafeSecret } from '../../manifest/resource';

/** A scalar of an object, as text. A Secret's `data` is decoded. */
export interface Field {
  readonly keys: Keys;
  readonly text: string;
  /** It is a value of a Secret, or holds something with the name or the shape of a credential. */
  readonly isSecret: boolean;
}

export function fieldsOf(body: KubeObject): Field[] {
  const credentials = new Set(credentialsIn(body).map(({ keys }) => JSON.stringify(keys)));
  const fields: Field[] = [];
  /** @param part of the Secret that it is in, which may itself be inside another object */
  const visit = (value: unknown, keys: Keys, part?: string): void => {
    if (typeof value === 'object' && value !== null) {
      for (const [key, inner] of Object.entries(value))
        visit(inner, [...keys, Array.isArray(value) ? Number(key) : key], isSecret(value) ? key : part);
      return;
    }
    const [written = ''] = leavesOf(value);
    const text = part === 'data' ? Buffer.from(written, 'base64').toString() : written;
    const isValue = part === 'data' || part === 'stringData';
    const isNamed = credentials.size > 0 && credentials.has(JSON.stringify(keys));
    if (text !== '') fields.push({ keys, text, isSecret: isValue || isNamed });
  };
  // A CRD is large, and has nothing secret.
  if (body.kind !== 'CustomResourceDefinition') visit(body, []);
  return fields;
}

export function holdsSecrets({ body }: Document): boolean {
  return fieldsOf(body).some((field) => field.isSecret);
}

export function withUnsafeSecrets(document: Document, found: readonly UnsafeSecret[]): Document {
  if (found.length === 0) return document;
  const { origin } = document;
  return { ...document, origin: { ...origin, unsafeSecrets: [...(origin.unsafeSecrets ?? []), ...found] } };
}
