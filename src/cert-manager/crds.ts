import { CompactCrd, compactCrd } from '../common/compact-crd';
import { KubeObject } from '../manifest/json';
import { certificate, certificateRequest, challenge, issuer, order } from '../schema/known/cert-manager';

export const GROUP = 'cert-manager.io';
export const ACME_GROUP = 'acme.cert-manager.io';

type Column = Record<string, unknown>;
const column = (name: string, jsonPath: string): Column => ({ name, type: 'string', jsonPath });
const condition = (type: string): Column => column(type, `.status.conditions[?(@.type == "${type}")].status`);
/** Shown only with `-o wide`. */
const wide = (shown: Column): Column => ({ ...shown, priority: 1 });

const ISSUER_NAME = column('Issuer', '.spec.issuerRef.name');
const MESSAGE = wide(column('Status', '.status.conditions[?(@.type == "Ready")].message'));
const STATE = column('State', '.status.state');
const REASON = wide(column('Reason', '.status.reason'));
const AGE = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

function crd(kind: string, columns: Column[], rest: Pick<CompactCrd, 'spec'> & Partial<CompactCrd>): KubeObject {
  return compactCrd({
    group: GROUP,
    version: 'v1',
    kind,
    scope: 'Namespaced',
    categories: ['cert-manager'],
    printerColumns: [...columns, AGE],
    ...rest,
  });
}

const ACME = { group: ACME_GROUP, categories: ['cert-manager', 'cert-manager-acme'], required: ['metadata', 'spec'] };

export function certManagerCrds(): KubeObject[] {
  const anyIssuer = { ...issuer(), required: ['spec'] };
  const verdicts = ['Approved', 'Denied', 'Ready'].map(condition);
  return [
    crd('Certificate', [condition('Ready'), column('Secret', '.spec.secretName'), wide(ISSUER_NAME), MESSAGE], {
      shortNames: ['cert', 'certs'],
      ...certificate(),
    }),
    crd('CertificateRequest', [...verdicts, ISSUER_NAME, column('Requester', '.spec.username'), MESSAGE], {
      shortNames: ['cr', 'crs'],
      ...certificateRequest(),
    }),
    crd('Issuer', [condition('Ready'), MESSAGE], { shortNames: ['iss'], ...anyIssuer }),
    crd('ClusterIssuer', [condition('Ready'), MESSAGE], { shortNames: ['ciss'], scope: 'Cluster', ...anyIssuer }),
    crd('Order', [STATE, wide(ISSUER_NAME), REASON], { ...ACME, ...order() }),
    crd('Challenge', [STATE, column('Domain', '.spec.dnsName'), REASON], { ...ACME, ...challenge() }),
  ];
}
