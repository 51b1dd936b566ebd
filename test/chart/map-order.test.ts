import { App } from 'cdk8s';
import {
  ArgoCdApp,
  ArgoCdSource,
  CertManagerStack,
  ConfigurableIngress,
  TraefikChallenge,
  TraefikWithPersistentAcme,
  WaveChart,
} from 'cdk8s-waves';

// Java's Map.of iterates in another order on each run.
test('the order of the keys in a prop changes no byte', () => {
  const [forward, backward] = [
    ['A', 'B'],
    ['B', 'A'],
  ].map((keys) => {
    const map = Object.fromEntries(keys.map((key) => [key, key.toLowerCase()]));
    const app = new App();
    const chart = new WaveChart(app, 'test', { namespace: 'shop', labels: map });
    const [repoUrl, placement] = ['https://git.example.com/apps.git', { nodeSelector: map }];
    const controller = new TraefikWithPersistentAcme(chart, 'traefik', {
      email: 'ops@example.com',
      placement,
      serviceAnnotations: map,
      challenge: TraefikChallenge.dns01({ provider: 'route53', settings: map }),
    });
    new CertManagerStack(chart, 'cert-manager', {
      placement,
      annotateNamespace: true,
      controller: { podLabels: map, serviceAccountAnnotations: map },
    });
    new ConfigurableIngress(chart, 'shop', {
      host: 'shop.example.com',
      serviceName: 'shop',
      servicePort: 80,
      controller,
      additionalAnnotations: map,
      labels: map,
    });
    new ArgoCdApp(chart, 'shop-app', {
      destinationNamespace: 'shop',
      sources: [
        ArgoCdSource.helmFromGit({ repoUrl, path: 'a', values: { map } }),
        ArgoCdSource.helmFromGit({ repoUrl, path: 'b', values: { ...map, none: null } }),
        ArgoCdSource.plugin({ repoUrl, path: 'c', env: map }),
      ],
    });
    return app.synthYaml();
  });
  expect(forward).toContain('A: a');
  expect(backward).toBe(forward);
});
