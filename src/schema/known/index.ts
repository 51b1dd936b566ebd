// The kinds of common operators, for when their CRDs are not at hand. The cluster's may be older or newer than these.
import { memoize } from '../../manifest/json';
import { groupOf } from '../../manifest/resource';
import { KindSchema, Schema } from '../kind-schema';
import { LITERAL } from '../shape';
import { certificate, certificateRequest, challenge, issuer, order } from './cert-manager';
import { GROUPS_WITH_TABLES } from './groups.generated';
import { kindsInTable, Versions } from './table';
import { SPECS } from './traefik';
import { ANYTHING, object, STRING } from './words';

type Kinds = ReadonlyMap<string, Versions>;

function inVersion(version: string, specs: Readonly<Record<string, () => Schema>>): Kinds {
  const whole = (spec: Schema): Schema =>
    object({ apiVersion: STRING, kind: STRING, metadata: { type: 'object' }, spec, status: ANYTHING });
  return new Map(Object.entries(specs).map(([kind, spec]) => [kind, new Map([[version, () => whole(spec())]])]));
}

/** Those whose CRDs we install ourselves are known by the schemas that those are made of. */
const INSTALLED = new Map<string, () => Kinds>([
  ['traefik.io', () => inVersion('v1alpha1', SPECS)],
  [
    'cert-manager.io',
    () =>
      inVersion('v1', {
        Certificate: () => certificate().spec,
        CertificateRequest: () => certificateRequest().spec,
        Issuer: () => issuer().spec,
        ClusterIssuer: () => issuer().spec,
      }),
  ],
  ['acme.cert-manager.io', () => inVersion('v1', { Order: () => order().spec, Challenge: () => challenge().spec })],
]);

export const KNOWN_GROUPS: readonly string[] = [...INSTALLED.keys(), ...GROUPS_WITH_TABLES];

/** The kinds that we know of a group, each with its versions. */
export const knownKindsOf = memoize(
  (group: string): Kinds =>
    INSTALLED.get(group)?.() ?? (KNOWN_GROUPS.includes(group) ? kindsInTable(group) : new Map()),
);

const built = memoize((build: () => Schema) => build());

/** A comparison takes no defaults or list keys from it, since the cluster's CRD may have others. */
export function knownSchema(apiVersion: string, kind: string): KindSchema | undefined {
  const group = groupOf(apiVersion);
  const versions = knownKindsOf(group).get(kind);
  const build = versions?.get(apiVersion.slice(group.length + 1));
  return (
    versions && {
      source: 'known',
      shape: LITERAL,
      get openApi() {
        return build && built(build);
      },
      hasStatusSubresource: true,
    }
  );
}
