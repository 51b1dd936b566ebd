import { Testing } from 'cdk8s';
import { ArgoCdProject, ArgoCdProjectProps, WaveChart } from 'cdk8s-waves';

const EDGE = 'https://edge.example.com';
type Props = Partial<ArgoCdProjectProps>;

function warningsOf(props: Props): string[] {
  const chart = new WaveChart(Testing.app(), 'projects');
  new ArgoCdProject(chart, 'retail', { sourceRepos: ['*'], destinations: [{ namespace: '*' }], ...props });
  return chart.plan().warnings.map(({ id, cause, fix }) => `${id}: ${cause}. ${fix}`);
}

const namespaces = (names: string[], cluster: object = {}): Props => ({
  destinations: names.map((namespace) => ({ namespace, ...cluster })),
});

test.each<[Props, string]>([
  [{ sourceRepos: ['https://a.example/**', '!https://a.example/secret'] }, 'https://a.example/**'],
  [namespaces(['shop-*', '!shop-admin']), 'shop-*'],
  [{ destinations: [{ namespace: 'shop' }, { namespace: '!kube-system', server: '*' }] }, 'shop'],
  [{ destinations: [EDGE, '!https://production*'].map((server) => ({ namespace: '*', server })) }, EDGE],
  [{ destinations: ['edge', '!production'].map((cluster) => ({ namespace: '*', cluster })) }, 'edge'],
])('the denial in %j opens what %s was to limit', (props, narrow) => {
  expect(() => warningsOf(props)).toThrow('denial-permits-the-rest');
  expect(() => warningsOf(props)).toThrow(`"${narrow}" limits nothing`);
});

test.each<[Props, string]>([
  [namespaces(['*', '!kube-system'], { cluster: 'edge' }), 'give it the server'],
  [{ destinations: [{ namespace: '*' }, { namespace: '!kube-*', cluster: 'in-cluster' }] }, 'give it the server'],
  [namespaces(['*'], { server: `${EDGE}/` }), 'remove the "/"'],
  [{ sourceRepos: ['*', '!oci://ghcr.io/other/**'] }, 'add "!ghcr.io/other/**"'],
  [{ sourceNamespaces: ['*', '!kube-system'] }, 'knows no denials'],
  [{ deniedNamespacedKinds: [{ kind: 'NetworkPolicy' }] }, 'set its group'],
  [{ allowedClusterKinds: [{ kind: 'ClusterRole' }] }, 'set its group'],
  [{ deniedNamespacedKinds: [{ group: 'core', kind: 'Secret' }] }, 'leave group out'],
  [{ deniedNamespacedKinds: [{ kind: 'Namespace' }] }, 'move it to deniedClusterKinds'],
  [{ deniedClusterKinds: [{ kind: 'ResourceQuota' }] }, 'move it to deniedNamespacedKinds'],
])('an entry of %j has no effect', (props, advice) => {
  expect(warningsOf(props)).toEqual([expect.stringMatching(/^ineffective-project-entry/)]);
  expect(warningsOf(props)[0]).toContain(advice);
});

test('two denied namespaces of a cluster that is given by name each permit the other', () => {
  expect(warningsOf(namespaces(['!kube-system', '!argocd'], { cluster: 'edge' }))).toHaveLength(2);
});

test.each<Props>([
  { sourceRepos: ['!https://a.example/secret'] },
  { sourceRepos: ['*', '!oci://ghcr.io/other/**', '!ghcr.io/other/**'] },
  namespaces(['*', '!kube-system', '!argocd']),
  namespaces(['!kube-system'], { cluster: 'edge' }),
  { destinations: [{ namespace: 'shop' }, { namespace: '!kube-system', server: EDGE }] },
  { destinations: ['*', `!${EDGE}`].map((server) => ({ namespace: '*', server })) },
  { sourceNamespaces: ['/^team-[a-z0-9]+$/'] },
  { allowedClusterKinds: [{ kind: 'Namespace' }, { kind: '*' }, { group: '*', kind: 'ClusterRole' }] },
  { deniedClusterKinds: [{ group: 'example.com', kind: 'Widget' }], deniedNamespacedKinds: [{ kind: 'LimitRange' }] },
])('%j means what it says', (props) => {
  expect(warningsOf(props)).toEqual([]);
});
