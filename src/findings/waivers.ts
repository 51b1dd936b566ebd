import { WAIVER_PREFIX } from '../manifest/annotations';
import { annotationOf, labelOf } from '../manifest/resource';
import { closestWord } from '../manifest/spelling';
import { canBeAccepted, isHarm, waiverFor } from './acceptance';
import { Baseline, compareWithBaseline } from './baseline';
import { Finding } from './finding';
import { FINDING_IDS, FindingId, isFindingId } from './ids';
import { SecretMask } from './secret-mask';

/** A waiver from `--waive` or the settings file. It covers the findings that match every field that it has. */
export interface Waiver {
  readonly id: string;
  /** `Kind/name` or `Kind/namespace/name`, and after that `@place` for one of several clusters. */
  readonly object?: string;
  readonly application?: string;
  readonly coversFile?: (file: string | undefined) => boolean;
  /** Undefined for `--waive`. */
  readonly settings?: { readonly file: string; readonly reason: string };
}

/** The ways to accept a finding, besides an annotation on its object, which always counts. */
export interface WaiverOptions<F extends Finding = Finding> {
  /** The reason that `Waves.waive` gave, if it covers the finding. */
  readonly reasonInCode?: (finding: F) => string | undefined;
  readonly waivers?: readonly Waiver[];
  /** Files that the user has excluded, and that a Kustomization or a chart uses all the same. */
  readonly isExcluded?: (file: string | undefined) => boolean;
  readonly baseline?: Baseline;
  /** Keeps the values of Secrets out of the findings that are reported. */
  readonly secrets: SecretMask;
}

/** Harm that a person has accepted. */
export interface Accepted {
  readonly finding: Finding;
  /** How, and with what reason, such as `by --waive`. */
  readonly how: string;
}

export interface WaiverResult<F extends Finding = Finding> {
  /** The findings that nothing accepts, fit to be printed. */
  readonly reported: F[];
  readonly waived: number;
  /** The harm among the waived findings, fit to be printed. */
  readonly accepted: readonly Accepted[];
  /** Each with its reason. */
  readonly waivedInCode: ReadonlyMap<F, string>;
  /** Those with a valid id that cover no finding. */
  readonly unusedWaivers: readonly Waiver[];
  readonly inBaseline: number;
  /** How many entries of the baseline match no finding. */
  readonly staleEntries: number;
}

export function canBeWaived(id: string): boolean {
  return canBeAccepted({ id }, 'waiver');
}

function covers({ id, object, application, coversFile }: Waiver, finding: Finding): boolean {
  const { resource, units = [], origin, place } = finding;
  const labels = (): string[] => (resource ? [labelOf(resource), `${resource.kind}/${resource.name}`] : []);
  return (
    finding.id === id &&
    (object === undefined ||
      labels().some((label) => object === label || (!!place && object === `${label}@${place}`))) &&
    (application === undefined || units.some((unit) => unit.application === application)) &&
    (coversFile?.(origin.file) ?? true)
  );
}

/** Whether a waiver can only mean one object's harm. `Ingress/admin` may be in several namespaces and clusters. */
function namesOneObject(waiver: Waiver, harms: readonly Finding[]): boolean {
  return waiver.object !== undefined && new Set(harms.filter((each) => covers(waiver, each)).map(waiverFor)).size === 1;
}

function annotatedReason({ id, resource, hasOldWaiver }: Finding): string | undefined {
  return resource && !hasOldWaiver ? annotationOf(resource.body, WAIVER_PREFIX + id)?.trim() : undefined;
}

function howAccepted(finding: Finding, [waiver]: readonly Waiver[]): string {
  if (!waiver) return `by its annotation: ${annotatedReason(finding)}`;
  return waiver.settings ? `in ${waiver.settings.file}: ${waiver.settings.reason}` : 'by --waive';
}

function withWayToAccept<F extends Finding>(finding: F): F {
  if (!isHarm(finding) || !canBeAccepted(finding, 'waiver')) return finding;
  const waiver = waiverFor(finding);
  const word = /^[\w@:/.-]+$/.test(waiver) ? waiver : `'${waiver.replaceAll("'", "'\\''")}'`;
  const old = finding.hasOldWaiver ? ', or give its annotation a new reason' : '';
  return { ...finding, fix: `${finding.fix}. To accept it, pass --waive ${word}${old}` };
}

/** Decides which findings are reported, for synthesis and for every command: exclusions, waivers, the baseline, then masking. */
export function applyWaivers<F extends Finding>(
  all: readonly F[],
  { reasonInCode, waivers = [], isExcluded, baseline, secrets }: WaiverOptions<F>,
): WaiverResult<F> {
  const findings = isExcluded
    ? all.filter(({ units, resource, origin }) => !(units && resource && isExcluded(origin.file)))
    : all;
  const waivedInCode = new Map<F, string>();
  const used = new Set<Waiver>();
  const harms = findings.filter(isHarm);
  const ofHarm = waivers.filter((waiver) => namesOneObject(waiver, harms));
  const accepted: Accepted[] = [];
  const isWaived = (finding: F): boolean => {
    if (!canBeWaived(finding.id)) return false;
    const covering = (isHarm(finding) ? ofHarm : waivers).filter((waiver) => covers(waiver, finding));
    covering.forEach((waiver) => used.add(waiver));
    if (!canBeAccepted(finding, 'waiver')) return false;
    const reason = reasonInCode?.(finding);
    if (reason) waivedInCode.set(finding, reason);
    if (covering.length === 0 && !annotatedReason(finding)) return !!reason;
    if (isHarm(finding)) accepted.push({ finding: secrets.finding(finding), how: howAccepted(finding, covering) });
    return true;
  };
  const unwaived = findings.filter((finding) => !isWaived(finding));
  const { fresh, stale } = baseline ? compareWithBaseline(unwaived, baseline) : { fresh: unwaived, stale: 0 };
  return {
    reported: fresh.map((finding) => secrets.finding(reasonInCode ? finding : withWayToAccept(finding))),
    waived: findings.length - unwaived.length,
    accepted,
    waivedInCode,
    unusedWaivers: waivers.filter((waiver) => isFindingId(waiver.id) && !used.has(waiver)),
    inBaseline: unwaived.length - fresh.length,
    staleEntries: stale,
  };
}

/** The cause and fix for a waiver that names no finding, and so waives nothing. */
export function unknownWaiver(id: string): { id: FindingId; cause: string; fix: string } {
  const meant = closestWord(id, FINDING_IDS);
  return {
    id: 'unknown-waiver',
    cause: `no finding has the id ${JSON.stringify(id)}, so this waiver does nothing`,
    fix: meant ? `write ${meant}` : 'use the id that is printed with the finding',
  };
}

/** A warning for each id that is waived and that no finding has. */
export function checkWaiverIds(waivers: readonly Waiver[]): Finding[] {
  const unknown = waivers.filter(({ id }) => !isFindingId(id));
  const distinct = new Map(unknown.map((waiver) => [`${waiver.id} ${waiver.settings?.file}`, waiver]));
  return [...distinct.values()].map(({ id, settings }) => ({
    ...unknownWaiver(id),
    severity: 'warning',
    origin: { file: settings?.file },
  }));
}
