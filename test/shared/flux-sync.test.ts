// The real Flux CLI builds what a FluxSync writes.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CertManagerStack, Traefik, WaveChart } from 'cdk8s-waves';
import { dump, loadAll } from 'js-yaml';
import { appOf, written } from '../flux/support';
import { scratch } from '../support/charts';
import { label } from '../support/installs';
import { annotated, autoscaler, deployment, job, namespace, webhook, widget, widgetCrd } from '../support/objects';

test('flux build gives the objects of each Kustomization', () => {
  const migration = annotated(job('migrate'), { 'helm.sh/hook': 'pre-install,pre-upgrade' });
  const { app } = appOf({
    operator: [namespace('ns'), widgetCrd(), webhook('hook', 'example.com', ['widgets'])],
    shop: [migration, deployment('shop'), widget('a')],
    scaling: [autoscaler('hook')],
  });
  new Traefik(new WaveChart(app, 'traefik'), 'traefik');
  new CertManagerStack(new WaveChart(app, 'cert-manager'), 'cert-manager');
  const out = written(app);
  const entry = { ...out.root, spec: { ...out.root.spec, path: './dist/flux/root.bootstrap' } };
  const contentOf = (bodies: any[]) =>
    Object.fromEntries(
      bodies.map((body) => [`${body.metadata.namespace} ${label(body)}`, { ...body, metadata: undefined }]),
    );
  const home = scratch();

  expect(out.children.some((each) => out.objectsOf(each).length === 0)).toBe(true);
  for (const kustomization of [entry, out.root, ...out.children]) {
    const file = join(home, 'kustomization.yaml');
    writeFileSync(file, dump(kustomization));
    const flags = [`--path=${kustomization.spec.path}`, `--kustomization-file=${file}`, '--dry-run'];
    const built = execFileSync('flux', ['build', 'kustomization', kustomization.metadata.name, ...flags], {
      cwd: join(out.dist, '..'),
      env: { PATH: process.env.PATH, HOME: home, KUBECONFIG: join(home, 'none') },
      encoding: 'utf8',
    });

    expect(contentOf(loadAll(built).filter(Boolean))).toEqual(contentOf(out.objectsOf(kustomization)));
  }
}, 120_000);
