import { hasHealthCheck } from '../../deployers/argo-cd/health';
import { compareText, groupBy } from '../../manifest/json';
import { podTemplateOf } from '../../model/pods';
import { Resource } from '../../manifest/resource';
import { Link } from '../../plan/link';
import { Box } from './fold';

const WIDTH = 32;
/** Mermaid wraps an arrow's label again if it is any wider. */
const REASON_WIDTH = 23;
const MAX_KINDS = 4;
const MAX_REASON_LINES = 5;

/**
 * Text as Mermaid entities, but for characters that mean nothing to Mermaid, to its Markdown or to HTML.
 * A list number, a leading dash and `www.` would each start some Markdown. `$$` and `\n` act even as entities, so an
 * invisible joiner parts them.
 */
export function escapeText(text: string): string {
  return text
    .replace(/[$\\]/g, '$&\u2060')
    .replace(/[^\p{L}\p{N} ,'/…×.:-]|:(?! |$)|(?<=^\d+|www)\.|^-/giu, (character) => `#${character.codePointAt(0)};`);
}

function clipText(text: string): string {
  const characters = [...text];
  return characters.length > WIDTH ? `${characters.slice(0, WIDTH - 1).join('')}…` : text;
}

function wrapText(text: string, width: number, maxLines: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    if (lines.length > 0 && lines[lines.length - 1].length + 1 + word.length <= width)
      lines[lines.length - 1] += ` ${word}`;
    else lines.push(clipText(word));
  }
  return lines.length > maxLines
    ? [...lines.slice(0, maxLines - 1), lines[maxLines - 1].replace(/(?<!…)$/, ' …')]
    : lines;
}

/** Lower for what says more about a wave. Access rules and settings are numerous and say least. */
function rankOf({ group, kind, body }: Resource): number {
  if (podTemplateOf(body)) return 0;
  if (
    group === 'rbac.authorization.k8s.io' ||
    ['ServiceAccount', 'NetworkPolicy', 'PodDisruptionBudget'].includes(kind)
  )
    return 4;
  if (group === '') return 3;
  return hasHealthCheck(group, kind) ? 1 : 2;
}

function kindLines(resources: readonly Resource[]): string[] {
  const heading = `<b>${escapeText(clipText(resources[0].kind))}</b>${resources.length > 1 ? ` ×${resources.length}` : ''}`;
  // Many CRDs are better known by their groups.
  const names = [
    ...new Set(
      resources.map(({ kind, name }) =>
        kind === 'CustomResourceDefinition' && resources.length > 2 ? name.replace(/^[^.]*\./, '') : name,
      ),
    ),
  ];
  return [heading, ...wrapText(names.slice(0, WIDTH).join(', '), WIDTH, 2).map(escapeText)];
}

/** An arrow says why something waits for a gate. A gate that is only taken along has none. */
function gateLines({ gates }: Box): string[] {
  if (gates.length === 0 || gates.some(({ order }) => order?.awaited)) return [];
  return wrapText(`gate, because ${gates[0].gate}`, WIDTH, MAX_REASON_LINES).map(
    (line) => `<i>${escapeText(line)}</i>`,
  );
}

/** The most telling kinds with some names, and a count of the rest. */
export function boxLabel(box: Box): string {
  const { members } = box;
  const byKind = groupBy(members, ({ kind }) => kind);
  const kinds = [...byKind.values()].sort(([a], [b]) => rankOf(a) - rankOf(b) || compareText(a.kind, b.kind));
  const shown = kinds.slice(0, MAX_KINDS).filter(([first], position) => position === 0 || rankOf(first) < 4);
  const rest = members.length - shown.flat().length;
  return [...shown.flatMap(kindLines), ...(rest > 0 ? [`<i>and ${rest} more</i>`] : []), ...gateLines(box)].join(
    '<br/>',
  );
}

/** The first reason, and how many others the arrow stands for. */
export function reasonLabel(reasons: readonly string[]): string {
  const others = reasons.length > 1 ? [`<i>and ${reasons.length - 1} more</i>`] : [];
  return [...wrapText(reasons[0], REASON_WIDTH, MAX_REASON_LINES).map(escapeText), ...others].join('<br/>') || ' ';
}

/** The same, with the reason of the most telling link first. */
export function arrowLabel(links: readonly Link[]): string {
  return reasonLabel([
    ...new Set(links.toSorted((a, b) => rankOf(a.after) - rankOf(b.after)).map(({ reason }) => reason)),
  ]);
}
