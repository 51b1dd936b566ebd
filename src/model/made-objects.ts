import { ObjectIndex } from './object-index';
import { Resource } from '../manifest/resource';
import { madeAt, resolve } from './resolve';
import { Reference } from './references/reference';
import { allProvisions } from './provides';

/** One maker is enough for an object to exist, and each is an edge to every user. */
const MAX_MAKERS = 4;

/**
 * The makers of an object that the planner puts before its users. Certificates have rules of their own.
 * @param namespace `*` for any
 */
export function makersOf(
  objects: ObjectIndex,
  kind: string,
  namespace: string,
  name: string,
  group = '',
): readonly Resource[] {
  const made = madeAt(objects, { group, kind, namespace, name }).filter(({ isCertificate }) => !isCertificate);
  return made.slice(0, MAX_MAKERS).map(({ maker }) => maker);
}

function madeKinds(objects: ObjectIndex): Set<string> {
  return new Set(objects.view(allProvisions).objects.map(({ kind }) => kind));
}

/** Those that meet a reference which no manifest does. */
export function makersBehind(objects: ObjectIndex, reference: Reference): readonly Resource[] {
  const { from, group, kind, namespace, name } = reference;
  if (!objects.view(madeKinds).has(kind)) return [];
  const makers = makersOf(objects, kind, namespace, name, group).filter((maker) => maker !== from);
  return makers.length > 0 && resolve(objects, reference).status === 'made' ? makers : [];
}

/** The Certificate, Ingress or Gateway that makes a Secret. Two on one Secret is a mistake that a check reports. */
export function certificateBehind(objects: ObjectIndex, namespace: string, name: string): Resource | undefined {
  return madeAt(objects, { group: '', kind: 'Secret', namespace, name }).find(({ isCertificate }) => isCertificate)
    ?.maker;
}
