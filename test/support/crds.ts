import { App } from 'cdk8s';
import * as current from 'cdk8s-waves';

/** The CRDs that the constructs of a version of the library install. */
export function installedCrds(library: typeof current = current): any[] {
  const chart = new library.WaveChart(new App(), 'platform');
  new library.Traefik(chart, 'traefik');
  new library.CertManagerStack(chart, 'cert-manager');
  return JSON.parse(JSON.stringify(chart.toJson().filter(({ kind }) => kind === 'CustomResourceDefinition')));
}
