import { App } from 'cdk8s';
import { ConfigurableIngress, ConfigurableIngressProps, IngressDialect, WaveChart } from 'cdk8s-waves';
import { scratch } from '../../support/charts';
import { clusterWith } from './shop';

function site(props: ConfigurableIngressProps): string {
  const app = new App({ outdir: scratch() });
  new ConfigurableIngress(new WaveChart(app, 'site', { namespace: 's' }), 'docs', {
    host: 'docs.example.com',
    serviceName: 'docs',
    servicePort: 80,
    className: 'traefik',
    dialect: IngressDialect.traefik(),
    ...props,
  });
  app.synth();
  return app.outdir;
}

const guarded = { basicAuthSecretName: 'users' };
const deletedBy = ({ changes }: { changes: string[] }) =>
  changes
    .filter((each) => each.startsWith('delete '))
    .flatMap((each) => each.split(' ').slice(1))
    .sort();

test('what would keep a removed guard in force goes without --prune, once the removal is accepted', async () => {
  const cluster = await clusterWith(site(guarded));

  expect(await cluster.run(['apply', site({})])).toMatchObject({ status: 1, changes: [] });
  expect(deletedBy(await cluster.run(['apply', site({}), '--waive=guard-removed:Ingress/s/docs']))).toEqual(
    ['closed', 'closed-http', 'exclusive', 'stand-in', 'stand-in-http', 'stand-in-https'].map((end) => `docs-${end}`),
  );
});

test('a guarded route that is itself left over keeps what closes it', async () => {
  const cluster = await clusterWith(site(guarded));

  const run = await cluster.run(['apply', site({ ...guarded, name: 'renamed' })]);

  expect([run.status, deletedBy(run)]).toEqual([0, []]);
});
