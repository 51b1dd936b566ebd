import { X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { only } from '../support/charts';
import { command } from '../support/cli';
import { fakeKubectl } from './fake-kubectl';
import { describeOnLinux, FakePod, PRIVATE_KEY, storeWith } from './fake-pod';
import { withAcme } from './support';

const INGRESSES = 'ingresses.networking.k8s.io';
const INGRESS_ROUTES = 'ingressroutes.traefik.io';
const FORBIDDEN = { [INGRESS_ROUTES]: 'Error from server (Forbidden): cannot list resource "ingressroutes"' };
const NO_CRD = { [INGRESS_ROUTES]: 'error: the server doesn\'t have a resource type "ingressroutes"' };

const object = (kind: string, spec: object, annotations = {}) => ({
  kind,
  metadata: { name: 'shop', namespace: 'web', annotations },
  spec,
});
const rulesFor = (...hosts: string[]) => hosts.map((host) => ({ host }));
const ingressFor = (...hosts: string[]) => ({ [INGRESSES]: [object('Ingress', { rules: rulesFor(...hosts) })] });
const rule = (match: string) => ({ [INGRESS_ROUTES]: [object('IngressRoute', { routes: [{ match }] })] });

/**
 * A pod with this store, and `cdk8s-waves acme` on a cluster that has these resources. A string stands for kubectl's
 * error.
 */
function setUp(store: string, resources: Record<string, unknown>, extraArgs: string[] = []) {
  const pod = new FakePod();
  const { metadata, spec } = only(withAcme({ extraArgs }), 'Deployment').spec.template;
  spec.containers[0].env[0].value = pod.store;
  const pods = [
    { metadata: { ...metadata, name: 'traefik-1', namespace: 'traefik' }, spec, status: { phase: 'Running' } },
  ];
  writeFileSync(pod.store, store);
  const { kubectl, programs } = fakeKubectl(pod, { pods, ...resources });
  const acme = async (...args: string[]) => {
    const result = await command(['acme', ...args], { kubectl });
    expect(result.stdout + result.stderr).not.toContain(PRIVATE_KEY.slice(0, 8));
    return { ...result, programs };
  };
  return { pod, acme };
}

describeOnLinux('acme list', () => {
  test('shows names, expiry and users', async () => {
    const { acme } = setUp(storeWith(['shop.io', 'old.io,older.io'], btoa(rootCertificates[0])), ingressFor('shop.io'));
    const day = new Date(new X509Certificate(rootCertificates[0]).validTo).toISOString().slice(0, 10);

    const { status, stdout } = await acme('list');

    expect(status).toBe(0);
    expect(stdout).toMatch(
      new RegExp(`^old.io,older.io +${day}.* unused\\nshop.io +${day}.* used +Ingress/web/shop$`, 'm'),
    );
  });

  test('counts everything that can name a host', async () => {
    const used = [
      'rule',
      'tls',
      'annotation',
      'route',
      'quoted',
      'domain',
      'pattern-1',
      'tcp',
      'default',
      'listener',
      'http',
      'flag',
      'a.wild',
      'x.io,san',
    ].map((name) => `${name}.io`);
    const unused = ['gone.io', 'path.io', 'pattern-x.io', 'wild.io'];
    const { acme } = setUp(
      storeWith([...used, ...unused]),
      {
        [INGRESSES]: [
          object(
            'Ingress',
            { rules: [{}, ...rulesFor('rule.io', '*.wild.io', 'san.io')], tls: [{ hosts: ['tls.io'] }] },
            { 'traefik.ingress.kubernetes.io/router.tls.domains.0.sans': 'other.io, annotation.io' },
          ),
        ],
        [INGRESS_ROUTES]: [
          object('IngressRoute', {
            routes: [
              { match: '(Host(`Route.io`) || Host("quoted.io")) && Path(`path.io`)' },
              { match: 'HostRegexp(`^pattern-(\\d+)\\.io$`)' },
            ],
            tls: { domains: [{ main: 'domain.io' }] },
          }),
        ],
        'ingressroutetcps.traefik.io': [
          object('IngressRouteTCP', { routes: [{ match: 'HostSNI(`tcp.io`)' }, { match: 'HostSNI(`*`)' }] }),
        ],
        'tlsstores.traefik.io': [object('TLSStore', { defaultGeneratedCert: { domain: { main: 'default.io' } } })],
        'gateways.gateway.networking.k8s.io': [object('Gateway', { listeners: [{}, { hostname: 'listener.io' }] })],
        'httproutes.gateway.networking.k8s.io': [object('HTTPRoute', { hostnames: ['http.io'] })],
      },
      ['--entrypoints.websecure.http.tls.domains[0].main=flag.io', '--providers.kubernetesgateway=true'],
    );

    const { certificates } = JSON.parse((await acme('list', '--json')).stdout);

    expect(certificates).toHaveLength(used.length + unused.length);
    expect(certificates.filter(({ status }: any) => status !== 'used').map(({ names }: any) => names[0])).toEqual(
      unused,
    );
  });

  test('a wildcard certificate is used by a host one label below it', async () => {
    expect((await setUp(storeWith(['*.shop.io', '*.io']), ingressFor('eu.shop.io')).acme('list')).stdout).toMatch(
      /^\*\.io .* unused\n\*\.shop\.io .* used /m,
    );
  });

  test('takes a pattern that it cannot read as a use', async () => {
    expect((await setUp(storeWith(['shop.io']), rule('HostRegexp(`{name:[a-z]+}.io`)')).acme('list')).stdout).toMatch(
      / used /,
    );
  });

  test('says unknown, and why, when routes cannot be listed', async () => {
    const { stdout, stderr } = await setUp(storeWith(['old.io']), FORBIDDEN).acme('list');

    expect(stdout).toMatch(/^old\.io .* unknown$/m);
    expect(stderr).toContain('Forbidden');
  });

  test('quotes nothing from a damaged store', async () => {
    expect(await setUp(`{"key": ${PRIVATE_KEY}`, {}).acme('list')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('is damaged'),
    });
  });

  test('fails plainly where there is no such Traefik', async () => {
    expect(await setUp('', {}).acme('list', '--name=edge')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no pod of a TraefikWithPersistentAcme named edge'),
    });
  });
});

describeOnLinux('acme prune', () => {
  const STORE = storeWith(['old.io', 'shop.io', 'older.io']);

  test.each([
    [[], ['shop.io']],
    [['OLD.io'], ['shop.io', 'older.io']],
    [
      ['shop.io', '--delete-used'],
      ['old.io', 'older.io'],
    ],
  ])('%j leaves the account, %j and a backup', async (args, kept) => {
    const { pod, acme } = setUp(STORE, ingressFor('shop.io'));
    await pod.start();

    expect((await acme('prune', ...args)).status).toBe(0);

    expect([pod.read(), pod.beside('backup-')]).toEqual([storeWith(kept), [STORE]]);
  });

  test('keeps a certificate that is issued meanwhile', async () => {
    const { pod, acme } = setUp(STORE, ingressFor('shop.io', 'new.io'));
    writeFileSync(join(pod.folder, 'issued'), storeWith(['old.io', 'shop.io', 'older.io', 'new.io']));
    await pod.start();

    expect((await acme('prune')).status).toBe(0);

    expect(pod.read()).toBe(storeWith(['shop.io', 'new.io']));
  });

  test.each([
    { says: 'Would remove old.io', status: 0, args: ['--dry-run'], resources: NO_CRD },
    { says: 'Nothing to remove', status: 0, resources: rule('HostRegexp(`.+`)') },
    { says: 'shop.io is used by Ingress/web/shop', args: ['old.io', 'shop.io'], resources: ingressFor('shop.io') },
    { says: 'no stored certificate has the name typo.io', args: ['old.io', 'typo.io'] },
    { says: 'cannot list ingressroutes.traefik.io: Error from server (Forbidden)', resources: FORBIDDEN },
    { says: 'cannot tell which certificates are in use', args: ['old.io'], resources: FORBIDDEN },
    {
      says: "doesn't have a resource type",
      resources: { ...NO_CRD, discovery: 'Error from server (ServiceUnavailable)' },
    },
    { says: 'routes from its file provider', extraArgs: ['--providers.file.directory=/routes'] },
    { says: '--delete-used needs the hosts', status: 2, args: ['--delete-used'] },
  ])('changes nothing and says $says', async ({ says, status = 1, args = [], resources = {}, extraArgs }) => {
    const { pod, acme } = setUp(STORE, resources, extraArgs);

    const result = await acme('prune', ...args);

    expect(result.stdout + result.stderr).toContain(says);
    expect([result.status, pod.read()]).toEqual([status, STORE]);
    expect(result.programs).not.toContain('sh');
  });
});
