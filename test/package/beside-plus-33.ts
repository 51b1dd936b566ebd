import { App } from 'cdk8s';
import { ConfigMap, Deployment, EnvValue } from 'cdk8s-plus-33';
import { ConfigurableIngress, WaveChart } from 'cdk8s-waves';

const app = new App();
const chart = new WaveChart(app, 'shop');

const settings = new ConfigMap(chart, 'settings', { data: { colour: 'blue' } });
const web = new Deployment(chart, 'web', {
  containers: [
    { image: 'shop:1', portNumber: 8080, envVariables: { COLOUR: EnvValue.fromConfigMap(settings, 'colour') } },
  ],
});
new ConfigurableIngress(chart, 'ingress', {
  host: 'shop.example.com',
  service: web.exposeViaService({ name: 'web' }),
  className: 'traefik',
});

app.synth();
