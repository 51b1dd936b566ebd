import { checkAsWritten } from '../../../src/checks/written';
import { compare } from '../../../src/change';
import { plainUnit } from '../../../src/input/unit';
import { Platform } from '../../../src/model/platform';
import { object, service, webhookConfiguration } from '../../support/objects';
import {
  APART,
  asking,
  budget,
  enforcing,
  forOnePod,
  HOST_PORT,
  MAIN,
  MOUNTS,
  pinnedTo,
  POD,
  quota,
  range,
  rolling,
  scaling,
  web,
} from './objects';

const traffic = { ports: [{ port: 443 }] };
const peers = [{ namespaceSelector: { matchLabels: { a: 'b' } }, podSelector: {} }];
const INSTALL = JSON.stringify([
  enforcing('restricted'),
  web({
    ...APART,
    ...HOST_PORT,
    ...MOUNTS,
    ...pinnedTo('a'),
    ...rolling(1, 0),
    ...asking({ cpu: '2' }),
    [`${MAIN}.image`]: 'postgres:16',
    [`${MAIN}.volumeMounts`]: [{ name: 'data', mountPath: '/var/lib/postgresql' }],
    [`${MAIN}.securityContext`]: { capabilities: { add: ['ALL'] }, seLinuxOptions: { type: 'a' } },
    [`${POD}.securityContext.sysctls`]: [{ name: 'a', value: '1' }],
  }),
  forOnePod,
  scaling(1, 1),
  quota({ cpu: '3', 'limits.memory': '1Gi' }, { scopes: ['NotTerminating'] }),
  range({ default: { cpu: '1' }, min: { cpu: '1' }, maxLimitRequestRatio: { cpu: '2' } }),
  budget({ minAvailable: 1 }),
  service('web', { ports: [{ port: 443, targetPort: 80 }] }),
  webhookConfiguration('web', 'example.com', ['widgets']),
  object('networking.k8s.io/v1', 'NetworkPolicy', 'web', {
    spec: {
      podSelector: { matchLabels: { app: 'web' } },
      ingress: [{ ...traffic, from: peers }],
      egress: [{ to: peers }],
    },
  }),
]);

function pathsIn(value: any): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

const documents = (json: string) => JSON.parse(json).map((body: any) => ({ body, origin: {} }));

test.each([[null], ['${VALUE}'], [[null]], [{ a: null }]])('%j in any place breaks no check of pods', (junk) => {
  for (const path of pathsIn(JSON.parse(INSTALL)).filter(([, field]) => field === 'spec')) {
    const bodies = JSON.parse(INSTALL);
    path.slice(0, -1).reduce((inner, key) => inner[key], bodies)[path.at(-1)!] = junk;
    const json = JSON.stringify(bodies);
    const findings = [
      ...checkAsWritten(new Platform([plainUnit(documents(json))])),
      ...compare(documents(json), documents(json.replace('postgres:16', 'postgres:17'))).findings,
    ];
    const unreadable = findings.filter(
      ({ severity, cause, fix }) => severity !== 'info' && /\[object Object\]|undefined|NaN/.test(cause + fix),
    );
    expect(unreadable.map(({ cause }) => `${path.join('.')}: ${cause}`)).toEqual([]);
  }
});
