import { isWaveAnnotation } from '../../deployers/argo-cd/waves';
import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { FindingId } from '../../findings/ids';
import { isRecord } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { isOfFluxUser } from '../../model/argo-cd-use';
import { kubeVersionOf } from '../../model/kube-version';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { schemaOf, validate } from '../../schema';
import { validateAnyKind, validatePodTemplate } from '../../schema/built-in/any-kind';
import { Verdict, Violation } from '../../schema/kind-schema';
import { Check } from '../check';
import { applyMethodOf } from '../deployer';
import { hasOnlyMetadata, isPartial, partialNote } from './partial';

function findingOf(resource: Resource, id: FindingId, { field, problem, fix, value, isInDoubt }: Violation): Finding {
  const cause = `${field ? `${field} of ` : ''}${labelOf(resource)} ${problem}`;
  return about((isInDoubt ? warningAt : errorAt)(resource, id, cause, fix), field, value);
}

/** SOPS adds its own field, and hides values of any type in strings, until the deployer decrypts the file. */
function isOfSops({ body }: Resource, { keys, value }: Violation): boolean {
  return isRecord(body.sops) && (keys?.[0] === 'sops' || JSON.stringify(value ?? '').includes('ENC['));
}

/** Such as `$patch: replace`, which only a strategic merge patch has. */
function isDirective({ keys = [] }: Violation): boolean {
  return /^\$(patch|retainKeys|setElementOrder|deleteFromPrimitiveList)\b/.test(String(keys.at(-1)));
}

/** That one is a malformed wave. */
function isOfWave({ keys = [] }: Violation): boolean {
  return keys.length === 3 && keys[1] === 'annotations' && isWaveAnnotation(String(keys[2]));
}

/** The object that is there may have what is missing here, or what another field refers to. */
function restsOnWhole({ isMissing, spansFields, keys }: Violation): boolean {
  return (isMissing || spansFields) === true && keys?.[0] !== 'metadata';
}

function allowingForPatch(violation: Violation): Violation {
  if (!restsOnWhole(violation)) return violation;
  return { ...violation, isInDoubt: true, fix: `${violation.fix}, unless this only adds to an object that exists` };
}

/** Before 1.34 the server stores a StatefulSet whatever its pods and claims are, and refuses those when they are made. */
function allowingForStatefulSet({ kind }: Resource, violation: Violation, minor = Infinity): Violation[] {
  if (kind !== 'StatefulSet' || violation.isWrongType) return [violation];
  const path = violation.keys?.filter((key) => typeof key === 'string').join('.') ?? '';
  // Its controller sets these itself.
  if (/^spec\.template\.spec\.(hostname|subdomain)$/.test(path)) return [];
  const isPassedOn =
    minor < 34 ? /^spec\.(template\.spec|volumeClaimTemplates)/ : /^spec\.volumeClaimTemplates\.metadata/;
  if (!isPassedOn.test(path)) return [violation];
  return [{ ...violation, isInDoubt: true, problem: `${violation.problem}, for which it would get no pods` }];
}

/** Client-side apply lets a list repeat an entry, so charts do, mostly to override a variable. */
function repeatOf(objects: ObjectIndex, resource: Resource, { problem, fix, ...rest }: Violation): Finding {
  const flux = objects.platform.unitOf(resource)?.flux;
  // helm-controller applies on the server by default only since Flux 2.8, and only a release that it installs anew.
  const mayBeOld = flux?.kind === 'HelmRelease' && flux.spec.install?.serverSideApply !== true;
  const isInDoubt = mayBeOld || applyMethodOf(objects, resource) !== 'server-side';
  const who = isOfFluxUser(objects, resource)
    ? 'Flux is server-side'
    : 'cdk8s-waves apply and Flux are server-side, and so is Argo CD with ServerSideApply=true';
  const finding = findingOf(resource, 'repeated-entry', {
    ...rest,
    problem: `${problem}, which server-side apply rejects`,
    fix: `${fix} of them: ${who}`,
    isInDoubt,
  });
  // An Application says how it applies. Elsewhere that is a guess.
  const isKnown = objects.platform.unitOf(resource)?.application || flux?.spec.install?.serverSideApply === false;
  return isInDoubt && isKnown ? { ...finding, severity: 'info' } : finding;
}

function findingsOf(objects: ObjectIndex, resource: Resource, { unknown, invalid, repeated }: Verdict): Finding[] {
  // It is not applied as it stands.
  if (unknown.some(isDirective)) return [];
  const isRefused = ({ keys = [] }: Violation): boolean =>
    invalid.some((each) => each.keys?.length === keys.length + 1 && keys.every((key, i) => key === each.keys![i]));
  const counts = (violation: Violation): boolean => !isOfSops(resource, violation) && !isOfWave(violation);
  const idOf = ({ id, isWrongType }: Violation): FindingId =>
    id ?? (isWrongType ? 'schema-violation' : 'invalid-field');
  const isPart = isPartial(objects, resource, invalid);
  const mayBePart = hasOnlyMetadata(resource);
  return [
    ...(isPart ? [partialNote(resource, 'invalid-field', invalid)] : []),
    ...unknown.filter(counts).map((each) => findingOf(resource, 'unknown-field', each)),
    ...invalid
      .filter((each) => counts(each) && !(isPart && restsOnWhole(each)))
      .flatMap((each) =>
        allowingForStatefulSet(resource, mayBePart ? allowingForPatch(each) : each, objects.view(kubeVersionOf)),
      )
      .map((each) => findingOf(resource, idOf(each), each)),
    ...repeated.filter((each) => counts(each) && !isRefused(each)).map((each) => repeatOf(objects, resource, each)),
  ];
}

/** Every field of a built-in kind. Of any other, what all kinds have in common, and the values in its pods. */
export const fields: Check = ({ objects }) => {
  const minor = kubeVersionOf(objects);
  const findings: Finding[] = [];
  const report = (resource: Resource, verdict: Verdict): void => {
    if (verdict.unknown.length + verdict.invalid.length + verdict.repeated.length > 0)
      for (const finding of findingsOf(objects, resource, verdict)) findings.push(finding);
  };
  objects.kinds.forEach((resources) => {
    let apiVersion: string | undefined;
    let schema: ReturnType<typeof schemaOf>;
    resources.forEach((resource) => {
      const { body } = resource;
      if (resource.external) return;
      if (body.apiVersion !== apiVersion) [apiVersion, schema] = [body.apiVersion, schemaOf(body, objects)];
      if (schema?.type) return report(resource, validate(body, schema, minor));
      report(resource, validateAnyKind(body, minor, schema?.source === 'crd'));
      const template = schema?.source === 'built-in' ? undefined : podTemplateOf(body);
      if (template) report(resource, validatePodTemplate(body, minor));
    });
  });
  return findings;
};
