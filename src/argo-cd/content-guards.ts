import { Problem } from '../chart/declarations';
import { isCompactCrd } from '../manifest/annotations';
import { KubeObject, list } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { ArgoCdIgnoredFields } from './ignored-fields';

/** What an Application that applies these objects must leave as it finds it. */
export function ignoredFieldsFor(objects: readonly Resource[]): ArgoCdIgnoredFields[] {
  // Argo CD then creates a compact CRD that is missing, and applies one that exists as it is, whoever's it is.
  const crds = objects.filter(({ body }) => isCompactCrd(body));
  const jsonPointers = ['/spec', '/metadata/labels', '/metadata/annotations'];
  const hasWebhooks = objects.some(({ kind }) => kind.endsWith('WebhookConfiguration'));
  return [
    ...crds.map(({ group, kind, name }) => ArgoCdIgnoredFields.custom({ group, kind, name, jsonPointers })),
    ...(hasWebhooks ? [ArgoCdIgnoredFields.aksNamespaceSelectors()] : []),
  ];
}

export function overwrittenCrdProblems({ spec }: KubeObject, objects: readonly Resource[]): Problem[] {
  const crd = objects.find(({ body }) => isCompactCrd(body));
  if (!crd || list(spec.syncPolicy?.syncOptions).includes('RespectIgnoreDifferences=true')) return [];
  const cause =
    'with respectIgnoreDifferences off, ' + `a sync replaces the cluster's own CRD ${crd.name} with a compact one`;
  const fix = 'remove that sync option, or set installCrds to false where the cluster has the CRDs';
  return [{ id: 'compact-crd-overwrites', cause, fix }];
}

/** For an Application whose chart has an ArgoCdRepository. The Secret's own sync options cannot overrule these. */
export function lostCredentialProblems({ spec }: KubeObject): Problem[] {
  const options = list(spec.syncPolicy?.syncOptions);
  if (options.includes('ClientSideApplyMigration=false') && !options.includes('Replace=true')) return [];
  const cause =
    'with replace or clientSideApplyMigration, a sync could delete the credentials from the Secret of an ' +
    'ArgoCdRepository in this chart';
  const fix = "remove that sync option, or move the repository to the root's chart";
  return [{ id: 'conflicting-props', cause, fix }];
}
