import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { isBuiltInGroup } from '../../manifest/kinds';
import { labelOf, Resource } from '../../manifest/resource';
import { closestWord } from '../../manifest/spelling';
import { ObjectIndex } from '../../model/object-index';
import { KindSchema, schemaOf, validate } from '../../schema';
import { KNOWN_GROUPS, knownKindsOf } from '../../schema/known';
import { isLasting } from '../../schema/known/lasting';
import { slipOf, Stray, straysIn } from '../../schema/known/strays';
import { Check } from '../check';
import { mayBePatchedByFlux } from './flux-patches';
import { hasOnlyMetadata, isPartial, partialNote } from '../objects/partial';

const IF_OTHER = 'If your cluster has another version of the CRD, save it with "cdk8s-waves crds"';
const VERSION = /^v(\d+)(?:(alpha|beta)(\d+))?$/;

/** An error if no version of the CRD would accept it, and else a warning. */
function report(
  resource: Resource,
  isMistake: boolean,
  id: Finding['id'],
  { field, problem, fix, value }: { field: string; problem: string; fix: string; value?: unknown },
): Finding {
  const cause = `${field || 'the top level'} of ${labelOf(resource)} ${problem}`;
  const advice = `${fix}${fix.endsWith('?') ? '' : '.'} ${IF_OTHER}`;
  return about(isMistake ? errorAt(resource, id, cause, fix) : warningAt(resource, id, cause, advice), field, value);
}

function rankOf(version: string): number {
  const [, major, stage, minor = 0] = VERSION.exec(version)!;
  return Number(major) * 1000 + { alpha: 0, beta: 100, stable: 200 }[(stage ?? 'stable') as 'stable'] + Number(minor);
}

/** An earlier version than those that we know may be served by an earlier release. */
function unknownVersion(resource: Resource): Finding[] {
  const { group, kind, body } = resource;
  const version = body.apiVersion.slice(group.length + 1);
  const [latest] = [...knownKindsOf(group).get(kind)!.keys()].sort((a, b) => rankOf(b) - rankOf(a));
  const isMalformed = !VERSION.test(version);
  if (!isMalformed && rankOf(version) < rankOf(latest)) return [];
  const problem = `is ${body.apiVersion}, which is no version of ${kind} that we know`;
  const violation = { field: 'apiVersion', problem, fix: `use ${group}/${latest}`, value: body.apiVersion };
  return [report(resource, isMalformed, 'unserved-version', violation)];
}

function misspeltKind(resource: Resource): Finding[] {
  const { group, kind } = resource;
  const meantGroup = KNOWN_GROUPS.includes(group) ? group : slipOf(group, KNOWN_GROUPS);
  const meant = meantGroup && closestWord(kind, [...knownKindsOf(meantGroup).keys()]);
  if (!meant) return [];
  const [field, value, instead] = meantGroup === group ? ['kind', kind, meant] : ['apiVersion', group, meantGroup];
  const violation = { field, problem: `has ${JSON.stringify(value)}`, fix: `did you mean ${instead}?`, value };
  return [report(resource, true, 'misspelt-kind', violation)];
}

function fixOf({ meant, isMisplaced }: Stray): string {
  if (!meant) return 'remove it, or check its indentation';
  return isMisplaced ? `move it to ${meant}` : `did you mean ${meant}?`;
}

/** The Flux Operator adds its own kinds to those that an Alert or a Receiver may name. */
function isOfFluxOperator({ group, body }: Resource, field: string): boolean {
  const [, key, position] = /^spec\.(eventSources|resources)\[(\d+)\]\.kind$/.exec(field) ?? [];
  return (
    group === 'notification.toolkit.fluxcd.io' &&
    !!key &&
    /^(FluxInstance|ResourceSet)/.test(body.spec[key][position].kind)
  );
}

function inspect(objects: ObjectIndex, resource: Resource, schema: KindSchema): Finding[] {
  const { body, group, kind } = resource;
  if (!schema.openApi) return unknownVersion(resource);
  const strays = straysIn({ ...body, status: undefined }, schema.openApi);
  // A field that is misspelt or misplaced is also missing, and that is one fault.
  const meant = new Set(
    strays.map(({ field, meant = '', isMisplaced }) => (isMisplaced ? meant : field.replace(/[^.]*$/, () => meant))),
  );
  const invalid = validate(body, schema).invalid.filter(
    ({ field }) => !meant.has(field) && !isOfFluxOperator(resource, field),
  );
  const isPart = isPartial(objects, resource, invalid);
  const mayBeCompleted = (): boolean => hasOnlyMetadata(resource) || mayBePatchedByFlux(objects, resource);
  return [
    ...(isPart ? [partialNote(resource, 'schema-violation', invalid)] : []),
    ...strays.map((stray) => {
      const violation = { field: stray.field, problem: `is not a field of ${kind}`, fix: fixOf(stray) };
      return report(resource, stray.isMistake, 'unknown-field', violation);
    }),
    ...invalid
      .filter(({ isMissing, field }) => !(isMissing && (isPart || mayBePatchedByFlux(objects, resource, field))))
      .map((violation) => {
        const isMistake = isLasting(group, kind, violation) && !(violation.isMissing && mayBeCompleted());
        return report(resource, isMistake, 'schema-violation', violation);
      }),
  ];
}

/** The resources of common operators whose CRDs are not at hand, against what we know of those. */
export const knownKinds: Check = ({ objects }) =>
  objects.kinds
    .filter(([{ group, kind }]) => !isBuiltInGroup(group) && !objects.schemaSourceOf(group, kind))
    .flatMap((resources) =>
      resources.flatMap((resource) => {
        if (resource.external) return [];
        const schema = schemaOf(resource.body, objects);
        if (!schema) return misspeltKind(resource);
        return schema.source === 'known' ? inspect(objects, resource, schema) : [];
      }),
    );
