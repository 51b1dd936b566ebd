import { appendTo } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { Resource } from '../../manifest/resource';
import { SUPPLIES, Supply } from '../../model/ecosystems/ecosystem';
import { suppliersOf, suppliesOf } from '../../model/infrastructure';
import { Described, described } from '../../model/knowledge';
import { madeObjects } from '../../model/made-objects';
import { targetNamespaceOf } from '../../model/provided-kinds';
import { runTimeKinds, waitsForPerson } from '../../model/run-time-kinds';
import { guessedAfterAll, Preference, present, Rule } from '../edge';
import { afterAll } from './after-all';

/** Most releases do without these, so they are taken along only where the values speak of them. */
const SIGNS_OF_USE: Partial<Record<Supply, RegExp>> = {
  secrets: /issuer|cert-?manager|secret-?store|external-?secret/i,
  ingress: /ingress/i,
};
const VALUES_ELSEWHERE = /"(path|valueFiles|valuesFrom|valuesSecrets)":/;

/** A supplier builds only on what comes before it, unless its values say otherwise. */
function suppliesUsedBy(objects: ObjectIndex, release: Described): Supply[] {
  const own = suppliesOf(objects, release);
  const values = JSON.stringify(release.resource.body.spec ?? {});
  const mayUseAnything = own.length === 0 && VALUES_ELSEWHERE.test(values);
  const ownPosition = SUPPLIES.findIndex((supply) => own.includes(supply));
  return SUPPLIES.filter((supply, position) => {
    if (own.includes(supply)) return false;
    const sign = SIGNS_OF_USE[supply];
    return sign ? mayUseAnything || sign.test(values) : ownPosition < 0 || position < ownPosition;
  });
}

function secretMakersByNamespace(objects: ObjectIndex): Map<string, Resource[]> {
  const byNamespace = new Map<string, Resource[]>();
  for (const { kind, namespace, resource } of objects.view(madeObjects))
    if (kind === 'Secret' && byNamespace.get(namespace)?.at(-1) !== resource)
      appendTo(byNamespace, namespace, resource);
  return byNamespace;
}

/** The releases whose CRDs something waits for, and the suppliers that those may make gates of in turn. */
function gatingReleases(objects: ObjectIndex): Described[] {
  const providers = new Set(objects.view(runTimeKinds).flatMap((runTimeKind) => runTimeKind.providers));
  const releases = objects
    .view(described)
    .filter(({ resource, facts }) => facts.installs && !waitsForPerson(objects, resource));
  if (!releases.some(({ resource }) => providers.has(resource))) return [];
  // An Application is described once for each sign of what it installs, of which only one may show a supplier.
  const suppliers = releases.filter((release) => suppliesOf(objects, release).length > 0);
  const isSupplier = new Set(suppliers.map(({ resource }) => resource));
  return [...suppliers, ...releases.filter(({ resource }) => providers.has(resource) && !isSupplier.has(resource))];
}

/** A release that is a gate has pods that we cannot see. It takes along what a cluster is built on, and its Secrets. */
export const needsBeforeRelease: Rule = (objects) => {
  const [bySupply, byNamespace] = [new Map<Supply, Resource[]>(), new Map<string, Resource[]>()];
  for (const release of gatingReleases(objects)) {
    for (const supply of suppliesUsedBy(objects, release)) appendTo(bySupply, supply, release.resource);
    appendTo(byNamespace, targetNamespaceOf(release), release.resource);
  }
  const supplies = [...bySupply].flatMap(([supply, releases]) =>
    guessedAfterAll(`${supply} for releases`, suppliersOf(objects, supply), releases, 'what it installs may need that'),
  );
  const secrets = [...byNamespace].flatMap(([namespace, releases]) => {
    const makers = objects.view(secretMakersByNamespace).get(namespace) ?? [];
    return afterAll(`Secrets for releases in ${namespace}`, makers, releases, (before, release) => [
      present(before, release, 'what it installs may read a Secret made by that', { preference: Preference.SILENT }),
    ]);
  });
  return supplies.concat(secrets);
};
