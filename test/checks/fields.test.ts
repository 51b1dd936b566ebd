import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import { CLIENT_SIDE_CASES, FIELD_CASES } from './field-cases';
import { configMap, crd, object } from './objects';
import { SCHEMA_CASES, widget, WIDGET_CRD } from './schema-cases';
import { Case, testCases } from './support';

describe('fields of built-in kinds', () =>
  testCases([
    ...FIELD_CASES,
    [
      'a name in a group that may have rules of its own',
      object('image.openshift.io/v1', 'ImageStreamTag', { name: 'app:latest' }),
    ],
    ['a kind of another project that has a built-in name', object('serving.knative.dev/v1', 'Service')],
    ['a young kind in a version that some clusters serve', object('networking.k8s.io/v1beta1', 'ServiceCIDR')],
    ['a kind that a later Kubernetes may bring', object('scheduling.k8s.io/v1alpha2', 'PodGroup')],
    [
      'a namespace on a cluster-scoped object, where it is ignored',
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', { namespace: 'Not Valid' }),
    ],
  ]));

describe('size', () => {
  const large = (options: string) =>
    configMap({ annotations: { 'argocd.argoproj.io/sync-options': options } }, { data: { a: 'a'.repeat(300_000) } });
  testCases([
    ...CLIENT_SIDE_CASES,
    ['a large object that is applied server-side', large('Prune=false, ServerSideApply=true')],
    ['a large object that is replaced', large('Replace=true')],
    ['a large object that opts out', large('ServerSideApply=false'), 'error needs-server-side-apply'],
    [
      'an object that etcd would refuse',
      object('example.com/v1', 'Blob', {}, { spec: 'a'.repeat(1_600_000) }),
      'error object-too-large',
      'as JSON',
    ],
  ]);

  const inList = (name: string, value: string) =>
    `- { apiVersion: v1, kind: ConfigMap, metadata: { name: ${name} }, data: { a: ${value} } }\n`;
  const keys = Array.from({ length: 100 }, (_, index) => `k${index}: *text`).join(', ');
  const small = Array.from({ length: 2000 }, (_, index) => inList(`small-${index}`, 'a')).join('');
  test.each([
    [
      'a short text that aliases make large',
      `{ apiVersion: v1, kind: ConfigMap, metadata: { name: large }, data: { a: &text ${'a'.repeat(3000)}, ${keys} } }`,
    ],
    [
      'a text that is large only as Go writes it',
      `apiVersion: v1\nkind: List\nitems:\n${inList('large', '<'.repeat(44_000))}`,
    ],
    [
      'one large item of a long List',
      `apiVersion: v1\nkind: List\nitems:\n${small}${inList('large', 'a'.repeat(300_000))}`,
    ],
  ])('%s is too large for client-side apply', async (_, text) => {
    const file = join(scratch(), 'input.yaml');
    writeFileSync(file, text);
    const { findings } = JSON.parse((await command(['check', file, '--format', 'json'])).stdout);
    expect(findings).toMatchObject([
      { id: 'needs-server-side-apply', cause: expect.stringContaining('ConfigMap/large') },
    ]);
  });
});

describe('custom resources', () =>
  testCases([
    ...SCHEMA_CASES.map(([title, resource, ...finding]): Case => [title, [WIDGET_CRD, resource], ...finding]),
    ['a resource whose CRD is elsewhere', widget({ szie: 1 })],
    [
      'a status that an apply does not write',
      [crd('Widget', { type: 'object' }, { subresources: { status: {} } }), widget({}, { status: { a: 1 } })],
    ],
  ]));
