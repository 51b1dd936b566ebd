import { isDeepStrictEqual } from 'node:util';
import { Finding, titleOf } from '../../findings/finding';
import { isApplied } from '../../model/applied';
import { ObjectIndex } from '../../model/object-index';
import { labelOf, Resource } from '../../manifest/resource';
import { Platform } from '../../model/platform';
import { areAlternatives, Unit } from '../../model/unit';
import { forkOf } from './lineage';

interface Claim {
  readonly unit: Unit;
  readonly resource: Resource;
}

function failsOnShared({ unit }: Claim): boolean {
  return unit.application!.syncOptions.includes('FailOnSharedResource=true');
}

function areBothDeployed(a: Unit, b: Unit): boolean {
  return !areAlternatives(a, b) && !!forkOf(a, b);
}

function report(first: Claim, again: Claim): Finding {
  const { unit, resource } = again;
  const isRefused = (failsOnShared(first) || failsOnShared(again)) && !!forkOf(first.unit, unit)!.at.application;
  const isSame = isDeepStrictEqual(first.resource.body, resource.body);
  const outcome = isRefused
    ? 'so the sync with FailOnSharedResource fails'
    : `${isSame ? 'so each takes it from the other' : 'so each overwrites the other'}, and either may prune it`;
  return {
    id: 'shared-object',
    severity: isRefused ? 'error' : 'warning',
    origin: resource.origin,
    resource,
    cause: `${labelOf(resource)} also belongs to ${titleOf(first.unit)}, ${outcome}`,
    fix: 'keep it in one Application',
    sameCause: first.unit.name,
  };
}

/**
 * Each copy of one object that an earlier unit holds too, with that earlier one. Argo CD marks what it applies with
 * its Application, hooks too, so two take it from each other. It marks no CRD, so equal ones do no harm.
 */
export function rivalClaims(
  platform: Platform,
  copies: readonly Resource[],
  areRivals: (first: Unit, again: Unit) => boolean,
): [first: Claim, again: Claim][] {
  const owners: Claim[] = [];
  return copies.flatMap((resource): [Claim, Claim][] => {
    if (!resource.body.metadata?.name || !isApplied({ platform }, resource)) return [];
    const claim = { unit: platform.unitOf(resource)!, resource };
    const first = owners.find(({ unit }) => areRivals(unit, claim.unit));
    if (!first) owners.push(claim);
    const isHarmless =
      resource.kind === 'CustomResourceDefinition' && isDeepStrictEqual(first?.resource.body.spec, resource.body.spec);
    return first && !isHarmless ? [[first, claim]] : [];
  });
}

/** Objects that two Applications of one root deploy to one cluster. */
export function sharedObjects({ copies, platform }: ObjectIndex): Finding[] {
  return [...copies].flatMap(([original, others]) => {
    const deployed = [original, ...others].filter((resource) => platform.unitOf(resource)!.application);
    return rivalClaims(platform, deployed, areBothDeployed).map(([first, again]) => report(first, again));
  });
}
