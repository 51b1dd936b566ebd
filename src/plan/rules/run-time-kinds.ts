import { appendTo } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { Resource } from '../../manifest/resource';
import { SUPPLIES, Supply } from '../../model/ecosystems/ecosystem';
import { hasHealthCheck } from '../../model/health';
import { suppliersOf, suppliesOf } from '../../model/infrastructure';
import { described } from '../../model/knowledge';
import { madeObjects } from '../../model/made-objects';
import { expand } from '../../model/placeholders';
import { possibleInstallers, runTimeKinds, waitsForPerson } from '../../model/run-time-kinds';
import { Edge, guessedAfterAll, Preference, present, ready, Rule } from '../edge';
import { afterAll } from './after-all';

const FOLLOWS = { preference: Preference.SILENT, follows: true };

/** A resource is rejected until its CRD exists, and a wave that fails is the last that Argo CD applies. */
export const installerBeforeKind: Rule = (objects) => {
  const edges: Edge[][] = [];
  const unexplained: Resource[][] = [];
  for (const { group, kind, resources, providers, evidence, wellKnown } of objects.view(runTimeKinds)) {
    if (evidence === 'declared') continue;
    const reason = `that ${evidence === 'known' ? 'installs' : 'probably installs'} the CRD of ${kind}`;
    const preference = evidence === 'known' ? Preference.STRONG : Preference.WEAK;
    const byHand = providers.filter((provider) => waitsForPerson(objects, provider));
    const automatic = providers.filter((provider) => !waitsForPerson(objects, provider));
    edges.push(
      afterAll(`CRD of ${group}/${kind}`, automatic, resources, (before, resource) => [
        ready(before, resource, reason, { preference }),
      ]),
      afterAll(`CRD of ${group}/${kind} by hand`, byHand, resources, (before, resource) => [
        present(before, resource, reason, FOLLOWS),
      ]),
    );
    // One with a health check goes last anyway, unless a gate needs it, and then its CRD is likely to be there.
    if (evidence !== 'known' && !(wellKnown && hasHealthCheck(group, kind))) unexplained.push([...resources]);
  }
  if (unexplained.length === 0) return edges.flat();
  const installers = new Set(possibleInstallers(objects));
  const resources = unexplained.flat().filter((resource) => !installers.has(resource));
  return edges
    .flat()
    .concat(
      afterAll('whatever installs CRDs', [...installers], resources, (before, resource) => [
        present(before, resource, `that may be what installs the CRD of ${resource.kind}`, FOLLOWS),
      ]),
    );
};

function secretMakersByNamespace(objects: ObjectIndex): Map<string, Resource[]> {
  const byNamespace = new Map<string, Resource[]>();
  for (const { kind, namespace, resource } of objects.view(madeObjects))
    if (kind === 'Secret' && byNamespace.get(namespace)?.at(-1) !== resource)
      appendTo(byNamespace, namespace, resource);
  return byNamespace;
}

/**
 * A release that others wait for is a gate whose pods we cannot see. So it takes along what a cluster is built on,
 * up to the thing that it supplies itself, and whatever makes Secrets where it installs.
 */
export const needsBeforeRelease: Rule = (objects) => {
  const awaited = new Set(objects.view(runTimeKinds).flatMap(({ providers }) => providers));
  const [bySupply, byNamespace] = [new Map<Supply, Resource[]>(), new Map<string, Resource[]>()];
  for (const release of awaited.size > 0 ? objects.view(described) : []) {
    const { resource, facts } = release;
    if (!facts.installs || !awaited.has(resource) || waitsForPerson(objects, resource)) continue;
    const own = suppliesOf(objects, release);
    const hasIngress = /ingress/i.test(JSON.stringify(resource.body.spec));
    for (const supply of SUPPLIES) {
      if (own.includes(supply)) break;
      if (supply !== 'ingress' || hasIngress) appendTo(bySupply, supply, resource);
    }
    const [namespace = resource.namespace] = facts.installsInto ? expand(facts.installsInto, resource.body) : [];
    appendTo(byNamespace, namespace, resource);
  }
  return [
    ...[...bySupply].flatMap(([supply, releases]) =>
      guessedAfterAll(
        `${supply} for releases`,
        suppliersOf(objects, supply),
        releases,
        'what it installs may need that',
      ),
    ),
    ...[...byNamespace].flatMap(([namespace, releases]) =>
      afterAll(
        `Secrets for releases in ${namespace}`,
        objects.view(secretMakersByNamespace).get(namespace) ?? [],
        releases,
        (before, release) => [
          present(before, release, 'what it installs may read a Secret that that makes', {
            preference: Preference.SILENT,
          }),
        ],
      ),
    ),
  ];
};
