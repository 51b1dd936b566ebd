import { configMap, deployment, namespace, service } from '../../cli/apply/objects';
import { BUSYBOX_IMAGE, eventually, exists, getObject, tryKubectl, waitHealthy, waves } from '../harness';
import { guardedApp, guardedObjects } from './guarded-app';

const SERVE = 'echo hello > /tmp/index.html; httpd -f -p 8080 -h /tmp';
/** The address is put together at run time, as if it were compiled in. */
const awaiting = (host: string) =>
  `until timeout 3 wget -qO- "http://$(echo ${btoa(host)} | base64 -d)/"; do sleep 1; done`;

function server(path: string, script: string, pod = {}): any[] {
  const container = { readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 } };
  const ports = [{ port: 80, targetPort: 8080 }];
  return [deployment(path, { script, container, pod }), service(path, path.split('/')[1], { ports })];
}

/**
 * The webhook, which is a gate, starts only once `rules` answers, and that only once `store` does. Nothing shows either
 * need. `rules` also mounts a ConfigMap that seems to need the webhook, which in fact exempts it.
 */
function withHiddenNeeds(name: string): string {
  const [objects, other] = [guardedObjects(name), `${name}-data`];
  const [backend, configuration] = ['Deployment', 'MutatingWebhookConfiguration'].map((wanted) =>
    objects.find(({ kind }) => kind === wanted),
  );
  const command = ['sh', '-c', awaiting(`rules.${other}`)];
  backend.spec.template.spec.initContainers = [{ name: 'load', image: BUSYBOX_IMAGE, command }];
  configuration.webhooks[0].matchConditions = [{ name: 'own', expression: `request.namespace == "${name}"` }];
  const list = configMap(`${other}/list`);
  list.metadata.labels = { 'guarded-by': name };
  const mounts = { volumes: [{ name: 'list', configMap: { name: 'list' } }] };
  return guardedApp(name, [
    ...objects,
    namespace(other),
    list,
    ...server(`${other}/rules`, `${awaiting(`store.${other}`)}; ${SERVE}`, mounts),
    ...server(`${other}/store`, SERVE),
  ]);
}

const expectAdmitted = (name: string) => expect(getObject('configmap', 'settings', name).data.admitted).toBe('yes');

test.concurrent('applying everything again and again brings the install up', async () => {
  const folder = withHiddenNeeds('again');

  await eventually(() => expect(tryKubectl(['apply', '--server-side', '--filename', folder]).status).toBe(0), {
    seconds: 80,
  });

  await waitHealthy('deployment', 'webhook', 'again');
});

test.concurrent('so does one apply, and the webhook sees what it should', async () => {
  const { status, output } = await waves('apply', withHiddenNeeds('once'), '--timeout=50s');

  expect({ status, output }).toEqual({
    status: 0,
    output: expect.stringMatching(/wait no longer:[^]*ConfigMap\/once-data\/list waited for Deployment\/once\/webhook/),
  });
  expectAdmitted('once');
});

test.concurrent('one line of waves hangs on it, and the report says what waits', async () => {
  const { status, output } = await waves('apply', withHiddenNeeds('line'), '--timeout=25s', '--argo-cd-order');

  expect({ status, output }).toEqual({
    status: 1,
    output: expect.stringMatching(/wait for Deployment\/line\/webhook/),
  });
  expect(exists('deployment', 'store', 'line-data')).toBe(false);
});
