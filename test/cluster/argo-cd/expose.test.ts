import { ApiObject, JsonPatch } from 'cdk8s';
import { ArgoCd, ArgoCdInstall, IngressTls, ManifestSource, Traefik, WaveChart } from 'cdk8s-waves';
import { sharedFile } from '../../support/shared';
import {
  addTlsSecret,
  assignLoadBalancer,
  eventually,
  getObject,
  importImage,
  install,
  request,
  synth,
} from '../harness';

const { ARGOCD_BIN, ARGOCD_CHART } = process.env;
const [ARGOCD_IMAGE, REDIS_IMAGE] = ['test.invalid/argocd:1', 'test.invalid/redis:1'];

/** The API server needs Redis and the Job or init container that makes its password. The other components stay off. */
function runOnlyTheServer(workload: ApiObject): void {
  if (!/^argocd-(server|redis|redis-secret-init)$/.test(workload.name))
    return workload.addJsonPatch(JsonPatch.add('/spec/replicas', 0));
  for (const field of ['initContainers', 'containers']) {
    workload.toJson().spec.template.spec[field]?.forEach(({ name }: any, index: number) => {
      const path = `/spec/template/spec/${field}/${index}`;
      workload.addJsonPatch(
        JsonPatch.add(`${path}/image`, name === 'redis' ? REDIS_IMAGE : ARGOCD_IMAGE),
        JsonPatch.add(`${path}/imagePullPolicy`, 'Never'),
      );
    });
  }
}

function platform(namespace: string, source: ManifestSource): string {
  return synth((app) => {
    const chart = new WaveChart(app, 'platform');
    const argoCd = new ArgoCd(chart, 'argo-cd', { install: ArgoCdInstall.fromManifests(source), namespace });
    argoCd
      .manifests!.apiObjects.filter(({ kind }) => ['Deployment', 'StatefulSet', 'Job'].includes(kind))
      .forEach(runOnlyTheServer);
    argoCd.expose(chart, 'ui', {
      host: `${namespace}.example.com`,
      controller: new Traefik(chart, 'traefik'),
      tls: IngressTls.fromSecret('ui-tls'),
    });
  });
}

async function expectLogin(namespace: string, source: ManifestSource): Promise<void> {
  // Both tests have the one Traefik, and the first has the inventory in its namespace.
  await install(platform(namespace, source), '--renamed-from=release/platform');
  const address = await assignLoadBalancer('traefik', 'traefik');
  const host = `${namespace}.example.com`;
  const cert = addTlsSecret('ui-tls', namespace, host);

  const password = atob(getObject('secret', 'argocd-initial-admin-secret', namespace).data.password);
  const login = {
    address,
    ca: cert,
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ username: 'admin', password }),
  };
  const { token } = await eventually(async () => {
    const { status, body } = await request(`https://${host}/api/v1/session`, login);
    expect(status).toBe(200);
    return JSON.parse(body);
  });

  const projects = await request(`https://${host}/api/v1/projects`, {
    address,
    ca: cert,
    headers: { authorization: `Bearer ${token}` },
  });
  expect(JSON.parse(projects.body).items.map(({ metadata }: any) => metadata.name)).toEqual(['default']);
  expect((await request(`http://${host}/applications`, { address })).headers.location).toBe(
    `https://${host}/applications`,
  );
}

(ARGOCD_BIN ? describe : describe.skip)("Argo CD's real API server behind real Traefik", () => {
  beforeAll(() => {
    // Argo CD is whichever program it is called as.
    importImage(ARGOCD_IMAGE, {
      files: { '/usr/local/bin/argocd': ARGOCD_BIN!, '/usr/local/bin/argocd-server': ARGOCD_BIN! },
      user: '999',
    });
    importImage(REDIS_IMAGE, {
      entrypoint: ['redis-server'],
      files: { '/usr/local/bin/redis-server': 'redis-server' },
      user: '999',
    });
  });

  test(
    'from the release manifest, a user logs in over HTTPS with no redirect loop',
    () => expectLogin('release', ManifestSource.fromPath(sharedFile('corpus', 'argo-cd.yaml'))),
    200_000,
  );

  (ARGOCD_CHART ? test : test.skip)(
    "the same from upstream's Helm chart",
    () => expectLogin('chart', ManifestSource.fromHelmChart({ chart: ARGOCD_CHART!, releaseName: 'argocd' })),
    200_000,
  );
});
