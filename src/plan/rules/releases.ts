import { appendTo } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { Supply } from '../../model/ecosystems/ecosystem';
import { crdChartsFor } from '../../model/guesses/crd-installers';
import { suppliersOf, suppliesOf } from '../../model/guesses/infrastructure';
import { hasValuesElsewhere, secretsNamedBy, suppliesUsedBy, turnsMonitorOn } from '../../model/guesses/release-values';
import { injectors } from '../../model/injectors';
import { automaticReleases, Described, waitsForPerson } from '../../model/knowledge';
import { makersOf } from '../../model/made-objects';
import { ObjectIndex } from '../../model/object-index';
import { targetNamespaceOf } from '../../model/provided-kinds';
import { allProvisions } from '../../model/provides';
import { targetOf } from '../../model/resolve';
import { resolveKind } from '../../model/resolve-kind';
import { runTimeKinds } from '../../model/run-time-kinds';
import { resourcesOf } from '../../model/workloads';
import { Edge, guessedAfterAll, MAY_HANG, Preference, present, ready, Rule } from '../edge';
import { afterAll, GUESS, LIKELY, REJECTED } from './connect';

function secretMakersByNamespace(objects: ObjectIndex): Map<string, Resource[]> {
  const byNamespace = new Map<string, Resource[]>();
  for (const { kind, namespace, maker, facts } of objects.view(allProvisions).objects)
    if (facts && kind === 'Secret' && byNamespace.get(namespace)?.at(-1) !== maker)
      appendTo(byNamespace, namespace, maker);
  return byNamespace;
}

/** What brings the Prometheus operator's kinds at run time, and the releases whose values turn such an object on. */
function monitoring(objects: ObjectIndex): { providers: Resource[]; users: Described[] } {
  const releases = objects.view(automaticReleases);
  if (releases.length === 0) return { providers: [], users: [] };
  const { object, makers, deployers } = resolveKind(objects, 'monitoring.coreos.com', 'ServiceMonitor');
  const providers = (object ? deployers : makers).filter((each) => !waitsForPerson(objects, each));
  const users = (providers.length > 0 ? releases : []).filter(
    ({ resource }) => !providers.includes(resource) && turnsMonitorOn(resource),
  );
  return { providers, users };
}

/** The releases whose CRDs or injector something waits for, and the suppliers that those may make gates of in turn. */
function gatingReleases(objects: ObjectIndex): Described[] {
  const providers = new Set(objects.view(runTimeKinds).flatMap((runTimeKind) => runTimeKind.providers));
  for (const { parts } of objects.view(injectors)) for (const part of parts) providers.add(part);
  const monitored = objects.view(monitoring);
  if (monitored.users.length > 0) for (const provider of monitored.providers) providers.add(provider);
  const releases = objects.view(automaticReleases);
  if (!releases.some(({ resource }) => providers.has(resource))) return [];
  // An Application is described once for each sign of what it installs, of which only one may show a supplier.
  const suppliers = releases.filter((release) => suppliesOf(objects, release).length > 0);
  const isSupplier = new Set(suppliers.map(({ resource }) => resource));
  return [...suppliers, ...releases.filter(({ resource }) => providers.has(resource) && !isSupplier.has(resource))];
}

function crdChartsBefore(objects: ObjectIndex, gates: readonly Described[]): Edge[] {
  return crdChartsFor(objects, gates).flatMap(({ project, crdCharts, users }) =>
    guessedAfterAll(`CRD charts of ${project}`, crdCharts, users, 'that may bring its CRDs'),
  );
}

/** A release that is a gate has pods that we cannot see. It takes along what a cluster is built on, and its Secrets. */
export const needsBeforeRelease: Rule = (objects) => {
  const [bySupply, byNamespace] = [new Map<Supply, Resource[]>(), new Map<string, Resource[]>()];
  const gates = gatingReleases(objects);
  for (const release of gates) {
    for (const supply of suppliesUsedBy(objects, release)) appendTo(bySupply, supply, release.resource);
    appendTo(byNamespace, targetNamespaceOf(release), release.resource);
  }
  const supplies = [...bySupply].flatMap(([supply, releases]) =>
    guessedAfterAll(`${supply} for releases`, suppliersOf(objects, supply), releases, 'what it installs may need that'),
  );
  const secrets = [...byNamespace].flatMap(([namespace, releases]) => {
    const makers = objects.view(secretMakersByNamespace).get(namespace) ?? [];
    return afterAll(`Secrets for releases in ${namespace}`, makers, releases, (before, release) =>
      present(before, release, 'what it installs may read a Secret made by that', GUESS),
    );
  });
  const { providers } = objects.view(monitoring);
  const unseen = resourcesOf(gates).filter((gate) => !providers.includes(gate) && hasValuesElsewhere(gate));
  const monitors =
    unseen.length > 0
      ? guessedAfterAll('monitoring for releases', providers, unseen, 'it may install a ServiceMonitor')
      : [];
  return supplies.concat(secrets, monitors, crdChartsBefore(objects, gates));
};

/** A chart fails without the CRD of its ServiceMonitor. A supplier shares its wave, as monitoring may need it. */
export const monitoringBeforeRelease: Rule = (objects) => {
  const { providers, users } = objects.view(monitoring);
  const suppliers = new Set(resourcesOf(users.filter((user) => suppliesOf(objects, user).length > 0)));
  const reason = 'its values ask for a kind of the Prometheus operator, which that installs';
  return afterAll('monitoring', providers, resourcesOf(users), (before, user) =>
    suppliers.has(user)
      ? present(before, user, reason, { preference: Preference.WEAK, guess: true, hazard: MAY_HANG })
      : ready(before, user, reason, { preference: Preference.WEAK, guess: true, hazard: { ...REJECTED, guess: true } }),
  );
};

export const secretBeforeRelease: Rule = (objects) =>
  objects.view(automaticReleases).flatMap((release) => {
    const [{ resource }, namespace] = [release, targetNamespaceOf(release)];
    return secretsNamedBy(resource).flatMap((name) => {
      const secret = targetOf(objects, { group: '', kind: 'Secret', namespace, name });
      // Not for a Certificate, which would become a gate, and may need the very routes that the release brings.
      return (secret ? [secret] : makersOf(objects, 'Secret', namespace, name)).map((needed) =>
        present(needed, resource, `its values name Secret ${name}`, LIKELY),
      );
    });
  });
