import { fileOf } from '../../checks/support';
import { configMap, deployment, mountsSecret, secret, service } from '../../support/objects';
import { createNamespace, kubectl, waves } from '../harness';

test("diff --live passes on the server's warnings with their objects, and the faults that the change brings", async () => {
  createNamespace('ns');
  kubectl(['label', 'namespace', 'ns', 'pod-security.kubernetes.io/warn=baseline']);
  const objects = [
    ...['a', 'b', 'c'].map((name) => configMap(name)),
    deployment('agent', { hostPID: true }),
    service('agent', { clusterIP: 'None', externalIPs: ['192.0.2.9'] }),
    deployment('web', mountsSecret('databse')),
    secret('database'),
  ];

  const { status, output } = await waves('diff', fileOf(objects), '--live', '--name=shop', '--format=json');

  const found = JSON.parse(output.slice(output.indexOf('{'))).findings.map(({ id, object, cause }) => [
    id,
    `${object?.kind}/${object?.name}`,
    cause,
  ]);
  expect(found).toEqual(
    expect.arrayContaining([
      ['server-warning', 'Deployment/agent', expect.stringContaining('would violate PodSecurity')],
      ['server-warning', 'Service/agent', expect.stringContaining('externalIPs')],
      ['dangling-reference', 'Deployment/web', expect.any(String)],
    ]),
  );
  expect(found.filter(([id]) => id === 'server-warning')).toHaveLength(2);
  expect(status).toBe(0);
});
