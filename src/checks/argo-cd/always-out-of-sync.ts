// What the API server stores otherwise than it was written, in ways that Argo CD's default comparison does not foresee.
import { about, Finding, warningAt } from '../../findings/finding';
import { matchesGlob } from '../../manifest/glob';
import { isRecord, list, record, text, Untyped } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { isCrd, labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { schemaOf } from '../../schema';
import { fieldIn, Schema } from '../../schema/kind-schema';
import { schemaOfField } from '../../schema/prune';
import { Check } from '../check';

/** The first field that is left to its default inside a list that an apply replaces whole. */
function defaultInWholeList(value: Untyped, schema: Schema, field: string, isInside: boolean): string | undefined {
  let found: string | undefined;
  if (Array.isArray(value)) {
    const isWhole = isInside || schema['x-kubernetes-list-type'] !== 'map';
    value.forEach((item, i) => (found ??= defaultInWholeList(item, record(schema.items), `${field}[${i}]`, isWhole)));
  } else if (isRecord(value)) {
    const isLeft = (key: string): boolean => schema.properties[key]?.default !== undefined && value[key] === undefined;
    const left = isInside ? Object.keys(record(schema.properties)).find(isLeft) : undefined;
    if (left) return fieldIn(field, left);
    for (const key of Object.keys(value))
      found ??= defaultInWholeList(value[key], schemaOfField(schema, key) ?? {}, fieldIn(field, key), isInside);
  }
  return found;
}

function inspect(objects: ObjectIndex, resource: Resource): Finding[] {
  const { body, group, kind } = resource;
  const unit = objects.platform.unitOf(resource);
  const ignores = (rule: Untyped): boolean =>
    matchesGlob(text(rule?.group), group) && matchesGlob(text(rule?.kind), kind);
  if (!unit?.application || list(unit.application.document.body.spec?.ignoreDifferences).some(ignores)) return [];
  const report = (why: string, fix: string, field: string): Finding[] => [
    about(
      warningAt(
        resource,
        'always-out-of-sync',
        `Argo CD shows ${labelOf(resource)} as out of sync for ever: ${why}`,
        fix,
      ),
      field,
    ),
  ];
  if (isCrd(resource)) {
    const field = 'spec.preserveUnknownFields';
    return body.spec?.preserveUnknownFields === false
      ? report(
          `the server drops ${field}: false, which Argo CD 3 compares`,
          'remove it, or list it in ignoreDifferences',
          field,
        )
      : [];
  }
  if (unit.deployer.applyMethodOf(body, unit.syncOptions) !== 'server-side') return [];
  const field = defaultInWholeList(
    body.spec,
    record(schemaOf(body, objects)?.openApi?.properties?.spec),
    'spec',
    false,
  );
  const fix = "write out the defaults, or turn on Argo CD's ServerSideDiff";
  return field ? report(`under ServerSideApply, it does not foresee the default of ${field}`, fix, field) : [];
}

export const alwaysOutOfSync: Check = ({ objects }) =>
  objects.platform.argoCd.setsComparison !== false
    ? []
    : objects.kinds
        .filter(([first]) => isCrd(first) || !isBuiltInGroup(first.group))
        .flatMap((resources) => resources.flatMap((each) => (each.external ? [] : inspect(objects, each))));
