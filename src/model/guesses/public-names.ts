import { list, record, text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';

/** Whether a Certificate is for host names that a public authority could validate. */
export function hasPublicNames({ body }: Resource): boolean {
  const { isCA, dnsNames } = record(body.spec);
  const names = list(dnsNames).map(text);
  return (
    !isCA && names.length > 0 && names.every((name) => name.includes('.') && !/\.(svc|local|internal)(\.|$)/.test(name))
  );
}
