import { resolve } from 'node:path';
import { writtenLabelOf } from '../manifest/resource';
import { pathFrom } from '../manifest/root-paths';
import { Finding } from './finding';
import { canBeAccepted } from './acceptance';

/** A finding with no line and no wording, so that it is known again after an edit or an upgrade. */
export interface BaselineEntry {
  readonly unit?: string;
  readonly file?: string;
  readonly object?: string;
  readonly id?: string;
  readonly severity?: string;
}

/** The findings that a repository already had. Each entry accepts one. */
export interface Baseline {
  /** Where the entries' paths start. */
  readonly root: string;
  readonly entries: readonly BaselineEntry[];
}

function entryOf({ id, severity, origin: { file }, resource, units }: Finding, root: string): BaselineEntry {
  const path = file === undefined || /^(<|https?:)/.test(file) ? file : pathFrom(root, resolve(file));
  return {
    unit: units?.[0].name,
    file: path,
    object: resource && writtenLabelOf(resource),
    id,
    severity,
  };
}

/** Equal entries give equal text. */
export function formatEntry({ unit, file, object, id, severity }: BaselineEntry): string {
  return JSON.stringify({ unit, file, object, id, severity });
}

export function baselineOf(findings: readonly Finding[], root: string): Baseline {
  return {
    root,
    entries: findings.filter((finding) => canBeAccepted(finding, 'baseline')).map((finding) => entryOf(finding, root)),
  };
}

/** The findings that the baseline lacks, and how many of its entries match nothing. */
export function compareWithBaseline<F extends Finding>(
  findings: readonly F[],
  { root, entries }: Baseline,
): { fresh: F[]; stale: number } {
  const left = new Map<string, number>();
  for (const entry of entries.map(formatEntry)) left.set(entry, (left.get(entry) ?? 0) + 1);
  const fresh = findings.filter((finding) => {
    const entry = formatEntry(entryOf(finding, root));
    if (!left.get(entry) || !canBeAccepted(finding, 'baseline')) return true;
    left.set(entry, left.get(entry)! - 1);
    return false;
  });
  return { fresh, stale: entries.length - (findings.length - fresh.length) };
}
