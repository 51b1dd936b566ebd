import { compare } from '../../../src/change';
import { edited } from '../update-cases';
import {
  balancer,
  binding,
  byQuantity,
  claim,
  database,
  documents,
  httpRoute,
  job,
  object,
  policy,
  reading,
  role,
  secured,
  traefik,
} from './objects';

test('a value of the wrong type, anywhere, is compared like any other', () => {
  const pathsIn = (value: any, path: string[] = []): string[][] =>
    typeof value === 'object' && value
      ? [path, ...Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key]))]
      : [path];
  const bodies = [
    database,
    traefik('a'),
    reading('b'),
    balancer,
    secured,
    httpRoute,
    policy(80),
    role(['pods', 'get']),
    binding(),
    claim,
    job,
    byQuantity,
    object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'a', {
      spec: { targetNamespace: 'a', chartRef: { kind: 'OCIRepository', name: 'a' }, upgrade: { crds: 'Skip' } },
    }),
    object('argoproj.io/v1alpha1', 'ApplicationSet', 'a', {
      spec: { template: { metadata: { finalizers: ['a'] } }, syncPolicy: { applicationsSync: 'sync' } },
    }),
    object('s3.aws.upbound.io/v1', 'Bucket', 'a', { spec: { managementPolicies: ['*'] } }),
  ];
  for (const body of bodies) {
    const paths = pathsIn(body).filter(([first]) => first && !['apiVersion', 'kind', 'metadata'].includes(first));
    for (const path of paths.filter((steps) => !steps.some((step) => step.includes('.')))) {
      for (const wrong of [null, 7, [null]]) {
        const sides = [[body], [edited(body, { [path.join('.')]: wrong })]].map(documents);
        const [there, back] = [compare(sides[0], sides[1]), compare(sides[1], sides[0])];
        expect(there.changes.length).toBe(back.changes.length);
        expect(compare(sides[1], []).changes).toHaveLength(1);
      }
    }
  }
});
