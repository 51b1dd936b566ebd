import { isRecord, list, record, text, Untyped } from '../manifest/json';
import { isKind, Resource } from '../manifest/resource';
import { CERT_MANAGER } from './ecosystems/cert-manager';
import { hasPublicNames } from './guesses/public-names';
import { ObjectIndex } from './object-index';
import { references } from './references';
import { targetBy } from './resolve';

/**
 * Whether a public authority must validate it. For an issuer installed elsewhere, public host names are taken to mean
 * so.
 */
export function isAcmeCertificate(objects: ObjectIndex, resource: Resource): boolean {
  if (!isKind(resource, CERT_MANAGER, 'Certificate')) return false;
  const issuer = targetBy(objects, resource, 'issuer');
  return issuer ? Boolean(issuer.body.spec?.acme) : hasPublicNames(resource);
}

export function solversOf(issuer: Resource | undefined): Untyped[] {
  return list(issuer?.body.spec?.acme?.solvers).map(record);
}

function zonesOver({ selector }: Untyped, host: string): string[] {
  return list(selector?.dnsZones)
    .map((zone) => String(zone).toLowerCase().replace(/\.$/, ''))
    .filter((zone) => `.${host.toLowerCase()}`.endsWith(`.${zone}`));
}

/** A solver may list the name of every certificate. */
const NAMES = new WeakMap<readonly unknown[], Set<unknown>>();

function isAmong(names: readonly unknown[], host: string): boolean {
  if (!NAMES.has(names)) NAMES.set(names, new Set(names));
  return NAMES.get(names)!.has(host);
}

/** Whether cert-manager could pick this solver for the host. A selector by label is given the benefit of the doubt. */
export function solves(solver: Untyped, host: string): boolean {
  const names = list(solver.selector?.dnsNames);
  return (
    (!host.startsWith('*.') || isRecord(solver.dns01)) &&
    (list(solver.selector?.dnsZones).length === 0 || zonesOver(solver, host).length > 0) &&
    (names.length === 0 || isAmong(names, host))
  );
}

/**
 * The solver that cert-manager picks for a host: by name, then by the longest zone, then the first. Those that select
 * by label and rank no lower come before it, since the labels decide.
 */
export function solversFor(issuer: Resource | undefined, host: string): Untyped[] {
  const rank = (solver: Untyped): number =>
    (list(solver.selector?.dnsNames).length > 0 ? 1000 : 0) +
    Math.max(0, ...zonesOver(solver, host).map(({ length }) => length));
  const hasLabels = (solver: Untyped): number => Number(isRecord(solver.selector?.matchLabels));
  const ranked = solversOf(issuer)
    .filter((solver) => solves(solver, host))
    .sort((a, b) => rank(b) - rank(a) || hasLabels(b) - hasLabels(a));
  return ranked.slice(0, ranked.findIndex((solver) => !hasLabels(solver)) + 1 || undefined);
}

/** The `http01` solvers that could take a Certificate's challenges. */
export function http01Solvers(issuer: Resource | undefined, { body: { spec } }: Resource): Untyped[] {
  const names = [...list(spec?.dnsNames), spec?.commonName].map(text).filter(Boolean);
  return [...new Set(names.flatMap((name) => solversFor(issuer, name)))].flatMap(({ http01 }) => http01 ?? []);
}

/** The class of the Ingress that a solver makes, which is empty for the cluster's default. Undefined if it makes none. */
export function solverClassOf(objects: ObjectIndex, issuer: Resource, http01: Untyped): string | undefined {
  if (!http01?.ingress || http01.ingress.name) return undefined;
  return references(objects, issuer, 'solver-class').find(({ holder }) => holder === http01)?.name ?? '';
}
