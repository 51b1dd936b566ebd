import { ApiObject, App } from 'cdk8s';
import { ArgoCdAppOfApps, WaveChart } from 'cdk8s-waves';
import { claim } from '../cli/apply/objects';
import { scratch } from '../support/charts';
import { command } from '../support/cli';

/** A chart with claims that name no namespace, under an app of apps if they are given a destination. */
function synth(name: string, claims: string[], destinationNamespace?: string): string {
  const app = new App({ outdir: scratch() });
  const chart = new WaveChart(app, name);
  for (const each of claims) new ApiObject(chart, each, claim(each));
  const source = { repoUrl: 'https://git.example.com/platform.git', path: 'dist' };
  if (destinationNamespace)
    new ArgoCdAppOfApps(new WaveChart(app, 'bootstrap'), 'root', source).configure(chart, { destinationNamespace });
  app.synth();
  return app.outdir;
}

async function claimsLost(before: string, after: string): Promise<string[]> {
  const { findings } = JSON.parse((await command(['diff', before, after, '--format=json'])).stdout);
  return findings.filter(({ id }) => id.startsWith('data-')).map(({ object }) => object.name);
}

test('a chart that is renamed as an app of apps takes it over, or gives it up, loses no claim', async () => {
  const [plain, adopted] = [synth('shop', ['data']), synth('store', ['data'], 'shop')];
  expect([await claimsLost(plain, adopted), await claimsLost(adopted, plain)]).toEqual([[], []]);
});

test('but one that it drops meanwhile, or that goes to another destination, is reported', async () => {
  const adopted = synth('store', ['data'], 'shop');
  expect(await claimsLost(synth('shop', ['data', 'logs']), adopted)).toEqual(['logs']);
  expect(await claimsLost(synth('shop', ['data'], 'elsewhere'), adopted)).toEqual(['data']);
});
