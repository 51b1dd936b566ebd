// What the Flux Operator, kro or Kyverno may make from the templates among the objects.
import { groupBy, isRecord, list, text } from '../../manifest/json';
import { isFluxTemplate } from '../flux';
import { ObjectIndex } from '../object-index';

const PLACEHOLDER = /<<.*?>>|\{\{.*?\}\}|\$\{.*?\}/;

interface Made {
  readonly kind: string;
  /** Empty if it is not known. */
  readonly name: string;
}

/** A template that is text is no YAML until it is filled in. */
function madeByText(template: string): Made[] {
  return template.split(/^ *---/m).flatMap((part) =>
    [...part.matchAll(/^( *)apiVersion:/gm)].flatMap(([, indent]) => {
      const kind = new RegExp(`^${indent}kind: *["']?(\\w+)`, 'm').exec(part)?.[1];
      const name = new RegExp(`^${indent}metadata:[^]*?^${indent}  name: *["']?(.*?)["']? *$`, 'm').exec(part)?.[1];
      return kind ? { kind, name: name ?? '' } : [];
    }),
  );
}

function madeBy(value: unknown): Made[] {
  if (typeof value === 'string') return madeByText(value);
  if (!isRecord(value)) return list(value).flatMap(madeBy);
  return value.kind && value.metadata
    ? [{ kind: text(value.kind), name: text(value.metadata.name) }]
    : Object.values(value).flatMap(madeBy);
}

function madeByKind(objects: ObjectIndex): Map<string, Made[]> {
  const templates = [
    ...objects.all.filter(({ body }) => isFluxTemplate(body)),
    ...objects.ofKind('kro.run', 'ResourceGraphDefinition'),
  ];
  const rules = objects
    .ofKind('kyverno.io', 'ClusterPolicy')
    .flatMap(({ body }) => list(body.spec?.rules))
    .flatMap((rule) => [rule?.generate, ...list(rule?.generate?.foreach)]);
  const made = [
    ...templates.flatMap(({ body }) => madeBy(body.spec)),
    ...rules.map((each) => ({ kind: text(each?.kind), name: text(each?.name) })),
  ];
  return groupBy(made, ({ kind }) => kind);
}

/** What lies between its placeholders may be anything. */
function mayBe(template: string, name: string): boolean {
  const parts = template.split(PLACEHOLDER);
  return parts.length > 1 ? name.startsWith(parts[0]) && name.endsWith(parts.at(-1)!) : [name, ''].includes(template);
}

export function mayBeGenerated(objects: ObjectIndex, kind: string, name: string): boolean {
  return !!objects
    .view(madeByKind)
    .get(kind)
    ?.some((each) => mayBe(each.name, name));
}
