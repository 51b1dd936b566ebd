import { checkAsWritten } from '../../src/checks/written';
import { plainUnit } from '../../src/input/unit';
import { Platform } from '../../src/model/platform';
import { ingress } from '../checks/objects';
import { application, project, resource, SOURCE } from './objects';

const labelled = { labels: { a: 'b' }, annotations: { a: 'b' } };
const member = application({
  project: 'team',
  sources: [
    { ...SOURCE, helm: { releaseName: 'a', valueFiles: ['$v/a.yaml'] }, directory: { include: 'a.yaml' } },
    { ...SOURCE, ref: 'v' },
  ],
  ignoreDifferences: [{ group: 'apps', kind: 'Deployment', name: 'a', jsonPointers: ['/a'] }],
  syncPolicy: { syncOptions: ['CreateNamespace=true'], managedNamespaceMetadata: labelled },
});
const solver = {
  selector: { dnsZones: ['a.com'] },
  dns01: { cloudflare: { apiTokenSecretRef: { name: 'a', key: 'a' } } },
};
const names = { commonName: 'a.com', dnsNames: ['a.com'], ipAddresses: ['192.0.2.1'], emailAddresses: ['a@a.com'] };

const OBJECTS = JSON.stringify([
  project({ sourceNamespaces: ['a'], clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }] }),
  member,
  resource('argoproj.io/v1alpha1', 'ApplicationSet', {
    generators: [{ list: { elements: [] } }],
    template: { metadata: {}, spec: member.spec },
  }),
  resource('cert-manager.io/v1', 'Issuer', {
    acme: {
      server: 'https://a.letsencrypt.org/',
      email: 'a@a.com',
      privateKeySecretRef: { name: 'a' },
      solvers: [solver],
    },
  }),
  resource('cert-manager.io/v1', 'Certificate', {
    ...names,
    ...{ secretName: 'a', issuerRef: { name: 'a' }, duration: '9h', renewBefore: '1h', secretTemplate: labelled },
    privateKey: { algorithm: 'RSA', size: 2048 },
  }),
  ingress(
    { tls: [{ hosts: ['a.com'], secretName: 'b' }] },
    { namespace: 'ns', annotations: { 'cert-manager.io/issuer': 'a' } },
  ),
  resource('traefik.io/v1alpha1', 'Middleware', {
    ipAllowList: { sourceRange: ['192.0.2.1'] },
    redirectRegex: { regex: 'a' },
    forwardAuth: { address: 'http://a' },
  }),
  resource('traefik.io/v1alpha1', 'IngressRoute', { routes: [{ match: 'Host(`a`, `b`)', syntax: 'v3' }] }),
]);

function placesIn(value: any): [parent: any, key: string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key): [any, string][] => [[value, key], ...placesIn(value[key])]);
}

test.each(['null', '1', '"constructor"', '[null]', '{}'])('%s in any place of a spec makes no check throw', (junk) => {
  const specPlaces = (bodies: any[]) =>
    bodies.flatMap((body): [any, string][] => [[body, 'spec'], ...placesIn(body.spec)]);
  const faults = specPlaces(JSON.parse(OBJECTS)).flatMap((_, at) => {
    const bodies = JSON.parse(OBJECTS);
    const [parent, key] = specPlaces(bodies)[at];
    parent[key] = JSON.parse(junk);
    try {
      const findings = checkAsWritten(new Platform([plainUnit(bodies.map((body: any) => ({ body, origin: {} })))]));
      return findings.map(({ cause }) => cause).filter((cause) => /\[object Object\]|undefined/.test(cause));
    } catch (error) {
      return `${key}: ${(error as Error).stack?.split('\n', 3)}`;
    }
  });
  expect(faults).toEqual([]);
});
