import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { list, text } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { closestWord } from '../../manifest/spelling';
import { mayGainKeys } from '../../model/guesses/key-writers';
import { keysOf } from '../../model/keys';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { workloadOf } from '../../model/workloads';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { isLiteral, isStopped } from './judged';

interface Use {
  readonly key: string;
  /** Mounted by `subPath`, which makes an empty folder of a key that is missing. */
  readonly isMounted?: boolean;
}

const NONE: readonly Use[] = [];
const MAX_COMPARED = 200;

function usesOf(objects: ObjectIndex, { from, key, field, holder }: Reference): readonly Use[] {
  if (key !== undefined) return [{ key }];
  if (holder?.volume === undefined) return NONE;
  if (list(holder.items).length > 0) return holder.items.map((item: Use | null) => ({ key: item?.key }));
  if (field === 'volumes.projected') return NONE;
  return workloadOf(objects, from)!
    .containers.flatMap(({ volumeMounts }) => list(volumeMounts))
    .filter((mount) => mount?.name === holder.volume && /^[^/]+$/.test(text(mount.subPath)))
    .map(({ subPath }) => ({ key: subPath, isMounted: true }));
}

function outcomeOf({ relation }: Reference, { isMounted }: Use): string {
  if (relation !== 'settings') return 'no certificate is issued';
  return isMounted ? 'an empty folder is mounted in its place' : 'its pods do not start';
}

/** A slip, or the same word with something before it, as `db-password` is to `password`. */
function keyMeant(key: string, keys: readonly string[]): string | undefined {
  const endsIn = (long: string, short: string): boolean =>
    long.toLowerCase().endsWith(short.toLowerCase()) && /[-_.]/.test(long.at(-short.length - 1) ?? '');
  return closestWord(key, keys) ?? keys.find((each) => endsIn(each, key));
}

function judge(objects: ObjectIndex, reference: Reference, use: Use): Finding[] {
  const known = keysOf(objects, reference);
  if (!known || known.keys.has(use.key) || !isLiteral(use.key)) return [];
  const { keys, source } = known;
  const { from, kind, name } = reference;
  const names = [...keys];
  const meant = keyMeant(use.key, names.slice(0, MAX_COMPARED));
  const isOpen = mayGainKeys(objects, source, reference);
  // One that is written empty is there to be filled.
  if ((isOpen && !closestWord(use.key, names.slice(0, MAX_COMPARED))) || keys.size === 0) return [];
  const holder =
    source.kind === kind ? `${labelOf(source)} lacks` : `${labelOf(source)} does not put into the ${kind} ${name}`;
  const cause = `${labelOf(from)} reads the key ${show(use.key)}, which ${holder}, so ${outcomeOf(reference, use)}`;
  const fix = meant ? `did you mean ${meant}?` : `add the key, or read one that it has: ${someOf(names, 8)}`;
  // People add to a Secret by hand what they keep out of Git.
  const isCertain = !isOpen && !use.isMounted && source.kind === kind && (kind !== 'Secret' || meant !== undefined);
  const finding = (isCertain ? errorAt : warningAt)(from, 'missing-key', cause, fix);
  return [{ ...about(finding, kind, name, use.key), restsOn: [source] }];
}

/** A key that a Secret or ConfigMap of the input does not have. */
export const missingKeys: Check = ({ objects }) => {
  const findings = new Map<string, Finding>();
  allReferences(objects, 'settings', 'issuer-secret', 'challenge-secret').forEach((reference) => {
    const { from, optional } = reference;
    const uses = optional || from.external ? NONE : usesOf(objects, reference);
    for (const use of uses.length > 0 && !isStopped(from) ? uses : NONE)
      for (const finding of judge(objects, reference, use))
        findings.set(`${from.position} ${finding.subject}`, finding);
  });
  return [...findings.values()];
};
