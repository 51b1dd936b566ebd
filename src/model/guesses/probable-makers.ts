import { appendTo } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { CERT_MANAGER } from '../ecosystems/cert-manager';
import { slowBecause } from '../ends';
import { customKinds, described, knowledge } from '../knowledge';
import { makersOf } from '../made-objects';
import { ObjectIndex } from '../object-index';
import { targetNamespaceOf } from '../provided-kinds';
import { mentionsByResources } from './mentions';

/** A Secret that more resources than this name is one that they read. */
const MAX_MAKERS = 3;

/** Custom resources by namespace and by the name that what they make probably has, or holds. */
function byOwnName(objects: ObjectIndex): Map<string, Resource[]> {
  const makers = new Map<string, Resource[]>();
  for (const resources of objects.view(customKinds)) {
    const { group, kind } = resources[0];
    if (group === CERT_MANAGER) continue;
    // Where the facts name every Secret that a kind makes, its own name says nothing more.
    if (kind.includes('Secret') && objects.view(knowledge).ofKind(group, kind).length > 0) continue;
    for (const resource of resources) {
      if (resource.external || slowBecause(objects, resource)) continue;
      const { spec } = resource.body;
      const target: unknown =
        kind.includes('Secret') && (spec?.target?.name ?? spec?.destination?.name ?? spec?.secretName);
      appendTo(makers, `${resource.namespace}/${typeof target === 'string' ? target : resource.name}`, resource);
      // Every kind that Crossplane manages has this field.
      const connection = spec?.writeConnectionSecretToRef;
      if (connection) appendTo(makers, `${connection.namespace ?? resource.namespace}/${connection.name}`, resource);
    }
  }
  // A chart names what it installs after its release.
  for (const release of objects.view(described)) {
    const { resource, facts } = release;
    const namespace = targetNamespaceOf(release);
    if (facts.installs && namespace !== resource.namespace) appendTo(makers, `${namespace}/${resource.name}`, resource);
  }
  return makers;
}

function bySecretNamedInside(objects: ObjectIndex): Map<string, Resource[]> {
  const makers = new Map<string, Resource[]>();
  for (const { resource, kind, namespace, name } of objects.view(mentionsByResources)) {
    const key = `${namespace}/${name}`;
    if (kind === 'Secret' && makers.get(key)?.at(-1) !== resource && !slowBecause(objects, resource))
      appendTo(makers, key, resource);
  }
  return makers;
}

/** `db-app` and `db` for `db-app`, longest first. */
function startsOf(name: string): string[] {
  const parts = name.split('-');
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join('-'));
}

/**
 * The custom resources that stand for a Secret, ConfigMap or Service that is not in the input, by the best evidence.
 */
export function customResourcesBehind(objects: ObjectIndex, namespace: string, missing: string): readonly Resource[] {
  for (const kind of ['Secret', 'Service', 'ConfigMap']) {
    // A chart may give only some of its objects their namespace, so one with none may mean a maker in any.
    const known = makersOf(objects, kind, namespace || '*', missing);
    if (known.length > 0) return known;
  }
  const named = objects.view(byOwnName);
  if (named.size === 0 || missing.length > 253) return [];
  const exact = named.get(`${namespace}/${missing}`) ?? named.get(`/${missing}`);
  if (exact) return [...new Set(exact)];
  const naming = objects.view(bySecretNamedInside).get(`${namespace}/${missing}`) ?? [];
  const candidates = [missing, ...(missing.includes('.') ? missing.split('.') : [])].flatMap(startsOf);
  const namedAfter = candidates.map((name) => named.get(`${namespace}/${name}`)).find(Boolean) ?? [];
  return [...new Set([...namedAfter, ...(naming.length <= MAX_MAKERS ? naming : [])])];
}
