import { command } from '../support/cli';
import {
  account,
  acmeIssuer,
  annotated,
  application,
  at,
  autoscaler,
  certificate,
  claim,
  clusterObject,
  configMap,
  deployment,
  ingress,
  ingressClass,
  issuer,
  job,
  mountsClaim,
  mountsSecret,
  namespace,
  object,
  readsConfig,
  secret,
  service,
  webhook,
  webhookConfiguration,
  widget,
  widgetCrd,
} from '../support/objects';

async function check(objects: any[]) {
  const { status, stdout, stderr } = await command(['check', '-'], {
    input: objects
      .flat()
      .map((body) => JSON.stringify(body))
      .join('\n'),
  });
  return { status, ids: [...new Set((stdout + stderr).match(/(?<=\] )[a-z-]+(?=:)/g))] };
}

const later = at(9, configMap('later'));
const traefik = (...args: string[]) => [
  ingressClass('traefik', 'traefik.io/ingress-controller'),
  deployment('traefik', { container: { args: ['--providers.kubernetesingress', ...args] } }),
];
const publishing = traefik('--providers.kubernetesingress.ingressendpoint.ip=192.0.2.1');
const served = ingress('a', { ingressClassName: 'traefik' });
const root = [at(-1, issuer('self')), certificate('root', 'self')];

test.each<[string, string, any[]]>([
  ['a claim before its pod', 'claim-before-pod', [claim('data'), at(1, deployment('a', mountsClaim('data')))]],
  ['a claim after its pod', 'needs-later-object', [at(1, claim('data')), deployment('a', mountsClaim('data'))]],
  ['a Secret after its pod', 'needs-later-object', [at(1, secret('key')), deployment('a', mountsSecret('key'))]],
  ['a ConfigMap after its pod', 'needs-later-object', [at(1, configMap('c')), job('a', readsConfig('c'))]],
  [
    'a ServiceAccount after its pod',
    'needs-later-object',
    [at(1, object('v1', 'ServiceAccount', 'a')), deployment('a', { serviceAccountName: 'a' })],
  ],
  ['an Ingress before its controller', 'needs-later-object', [served, publishing[0], at(1, publishing[1])]],
  [
    'an Ingress that is waited for, on a controller that publishes no status',
    'ingress-without-status',
    [at(1, served), traefik(), later],
  ],
  ['an autoscaler before its target', 'needs-later-object', [autoscaler('a'), at(1, deployment('a'))]],
  ['a Certificate before its issuer', 'needs-later-object', [certificate('a', 'self'), at(1, issuer('self'))]],
  [
    'an HTTP-01 Certificate before the controller',
    'needs-later-object',
    [
      at(-1, acmeIssuer('le', { http01: { ingress: { ingressClassName: 'traefik' } } })),
      certificate('a', 'le'),
      publishing[0],
      at(1, publishing[1]),
    ],
  ],
  [
    'a CA issuer beside its Certificate',
    'needs-later-object',
    [root, issuer('ca', { ca: { secretName: 'root' } }), later],
  ],
  [
    'an ACME issuer before its account binding',
    'needs-later-object',
    [issuer('le', { acme: { externalAccountBinding: { keySecretRef: { name: 'eab' } } } }), at(1, secret('eab'))],
  ],
  [
    'an issuer before its controller',
    'needs-later-object',
    [
      issuer('self'),
      at(1, deployment('cm', { serviceAccountName: 'cm' })),
      account('cm', 'cert-manager.io', ['issuers/status'], ['update']),
    ],
  ],
  [
    'a custom resource beside its webhook',
    'webhook-not-ready',
    [widget('z'), webhook('hook', 'example.com', ['widgets'])],
  ],
  [
    'a webhook that is in force before its own pods',
    'webhook-not-ready',
    [at(-1, webhookConfiguration('hook', '', ['pods'])), service('hook'), deployment('hook')],
  ],
  [
    'a workload before its Certificate',
    'needs-later-object',
    [issuer('self'), deployment('a', mountsSecret('tls')), at(1, certificate('tls', 'self'))],
  ],
  [
    'a Helm pre-install hook that needs an ordinary object',
    'needs-later-object',
    [annotated(job('a', readsConfig('c')), { 'helm.sh/hook': 'pre-install' }), at(-9, configMap('c'))],
  ],
])('check fails on %s', async (_, id, objects) => {
  expect(await check(objects)).toEqual({ status: 1, ids: expect.arrayContaining([id]) });
});

test.each<[string, string, any[]]>([
  ['an Ingress that is waited for, with no controller in sight', 'slow-object-gates', [ingress('a'), later]],
  ['a LoadBalancer that is waited for', 'slow-object-gates', [service('a', { type: 'LoadBalancer' }), later]],
  ['an autoscaler that is waited for', 'slow-object-gates', [deployment('a'), autoscaler('a'), later]],
  [
    'a last wave that a PostSync hook waits for',
    'slow-object-gates',
    [ingress('a'), annotated(job('a'), { 'argocd.argoproj.io/hook': 'PostSync' })],
  ],
  [
    'a resource that gets past its own webhook only by its name',
    'webhook-not-ready',
    [widget('a'), webhook('hook', 'example.com', ['widgets'])],
  ],
  ['child Applications in waves', 'application-not-awaited', [application('a'), at(1, application('b'))]],
])('check warns of %s', async (_, id, objects) => {
  expect(await check(objects)).toEqual({ status: 0, ids: [id] });
});

test.each<[string, any[]]>([
  [
    'everything in one wave',
    [
      root[1],
      issuer('self'),
      issuer('ca', { ca: { secretName: 'root' } }),
      deployment('a', mountsSecret('root')),
      autoscaler('a'),
      ingress('a'),
    ],
  ],
  [
    'a Namespace and a CRD after what needs them, which Argo CD moves',
    [widget('a'), at(1, widgetCrd()), at(1, namespace('ns'))],
  ],
  [
    'a claim before its pod, of a class that binds at once',
    [
      clusterObject('storage.k8s.io/v1', 'StorageClass', 'nfs', { provisioner: 'example.com/nfs' }),
      claim('data', { storageClassName: 'nfs' }),
      at(1, deployment('a', mountsClaim('data'))),
    ],
  ],
  [
    'a claim with the first of two pods',
    [claim('data'), deployment('a', mountsClaim('data')), at(1, deployment('b', mountsClaim('data')))],
  ],
  [
    'an optional Secret after its pod',
    [
      at(1, secret('key')),
      deployment('a', { volumes: [{ name: 'v', secret: { secretName: 'key', optional: true } }] }),
    ],
  ],
  [
    'an object that is applied before its webhook exists',
    [at(-1, widget('a')), webhook('hook', 'example.com', ['widgets'])],
  ],
  [
    'an Ingress beside its webhook, which Argo CD applies after it',
    [ingress('a'), webhook('hook', 'networking.k8s.io', ['ingresses'])],
  ],
  [
    'Helm hooks that make and inject a serving certificate under one account and one name',
    [
      webhookConfiguration('admission', 'x.io', ['xs']),
      deployment('admission', mountsSecret('admission')),
      service('admission'),
      ...[
        ...account(
          'admission',
          '',
          ['secrets'],
          ['create'],
          [
            {
              apiGroups: ['admissionregistration.k8s.io'],
              resources: ['validatingwebhookconfigurations'],
              verbs: ['update'],
            },
          ],
        ),
        job('create', { serviceAccountName: 'admission', container: { args: ['--secret-name=admission'] } }),
      ].map((body) => annotated(body, { 'helm.sh/hook': 'pre-install' })),
      annotated(
        job('patch', {
          serviceAccountName: 'admission',
          container: { args: ['--webhook-name=admission', '--secret-name=admission'] },
        }),
        { 'helm.sh/hook': 'post-install' },
      ),
    ],
  ],
  [
    'child Applications in waves, with the health check',
    [
      application('a'),
      at(1, application('b')),
      configMap('argocd-cm', { 'resource.customizations.health.argoproj.io_Application': 'return {}' }),
    ],
  ],
])('check passes %s', async (_, objects) => {
  expect(await check(objects)).toEqual({ status: 0, ids: [] });
});
