import { isDeepStrictEqual } from 'node:util';
import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { KubeObject, leavesOf, text } from '../../manifest/json';
import { isBuiltInGroup, isBuiltInNamespace } from '../../manifest/kinds';
import { groupOf, labelOf, nameOf, Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { unitsDefinedBy } from '../../model/child-units';
import { ARGO, deploysToOwnCluster, EXCLUDED_KINDS } from '../../model/ecosystems/argo-cd';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { projectNamed } from '../../model/references/others';
import { Unit } from '../../model/unit';
import { Check } from '../check';
import { wellFormed } from '../custom/well-formed';
import { isPermittedAsOwn, rulesOf, unseenPermission } from './project-extensions';
import { Deployed, forbiddenBy, Refusal, refusalsOf, refusalsOfContents } from './project-refusals';

/** Those whose scope is known, since a project has a list for each. */
function deployedBy(objects: ObjectIndex, { documents }: Unit, destination: string): Deployed[] {
  return documents.flatMap((document) => {
    const { body } = document;
    const [group, kind] = [groupOf(body.apiVersion), body.kind];
    const clusterScoped = objects.isClusterScoped(group, kind);
    const isKnown = clusterScoped || isBuiltInGroup(group) || objects.definitionOf(group, kind);
    const isExcluded = EXCLUDED_KINDS.some((each) => each[0] === group && each[1] === kind);
    if (!isKnown || isExcluded || !isApplied(objects, document)) return [];
    const namespace = clusterScoped ? '' : text(body.metadata?.namespace);
    return { group, kind, name: nameOf(body), namespace: namespace === destination ? '' : namespace, clusterScoped };
  });
}

/** The entries that may be placeholders, which a finding about the project then depends on. */
const unusualEntriesOf = keyedView((_, { body }: Resource) =>
  [...new Set(leavesOf(body.spec).filter((value) => /[$<]|\{\{|ENC\[/.test(value)))].slice(0, 8),
);

function judge(objects: ObjectIndex, definition: Resource, application: KubeObject, unit?: Unit): Finding[] {
  const { spec, metadata } = application;
  const project = projectNamed(objects, definition, spec?.project);
  if (!project || !objects.view(soundProjects).has(project) || !(spec.destination?.server || spec.destination?.name))
    return [];
  const rules = rulesOf(objects, project);
  const contents = unit ? deployedBy(objects, unit, text(spec.destination.namespace)) : [];
  // Argo CD creates no namespace that is there.
  const isNeeded = ({ of, value: name }: Refusal): boolean =>
    of !== 'new namespace' ||
    (deploysToOwnCluster(application) && !objects.find('', 'Namespace', '', name) && !isBuiltInNamespace(name));
  const refusals = [...refusalsOf(application, rules), ...refusalsOfContents(spec.destination, contents, rules)].filter(
    ({ of, value }) => of !== 'destination' || !isPermittedAsOwn(objects, rules, text(spec.destination.name), value),
  );
  const whose =
    labelOf(definition) + (definition.kind === 'Application' || !unit ? '' : `, for ${nameOf(application)}`);
  const findings = refusals.filter(isNeeded).map((refusal) => {
    const { id, cause, fix } = forbiddenBy(project.name, refusal.what, `${refusal.fix} of ${labelOf(project)}`);
    const unseen = unseenPermission(objects, application, project, refusal);
    const at = unseen || refusal.of === 'new namespace' ? warningAt : errorAt;
    const finding = at(definition, id, `${whose}: ${cause}${unseen ? `, unless ${unseen}` : ''}`, fix);
    return about(finding, refusal.value, spec.destination, project.name, unusualEntriesOf(objects, project));
  });
  const home = text(metadata?.namespace) || definition.namespace;
  if (!home || !project.namespace || home === project.namespace || rules.permitsApplicationsIn(home)) return findings;
  const cause = `${whose} is outside the namespace of ${labelOf(project)}, which does not admit it`;
  const fix = `move it to ${project.namespace}, or add ${home} to the project's sourceNamespaces`;
  return [...findings, about(warningAt(definition, 'outside-argo-cd', cause, fix), home)];
}

/** Where the input has several versions of a project, which is in force is not known. */
function soundProjects(objects: ObjectIndex): Set<Resource> {
  const isAlone = (project: Resource): boolean =>
    objects.holdersOf(project).every(({ body }) => isDeepStrictEqual(body.spec, project.body.spec));
  return new Set(wellFormed(objects, ARGO, 'AppProject').filter(isAlone));
}

function judgeDefinition(objects: ObjectIndex, definition: Resource): Finding[] {
  const units = unitsDefinedBy(objects, definition);
  const isFixed = ({ subject }: Finding): boolean =>
    definition.kind === 'Application' || !leavesOf(subject).some((value) => value.includes('{{'));
  if (units.length > 0)
    return units.flatMap((unit) => judge(objects, definition, unit.application!.document.body, unit)).filter(isFixed);
  if (definition.kind === 'Application') return judge(objects, definition, definition.body);
  const { template, templatePatch } = definition.body.spec;
  return templatePatch ? [] : judge(objects, definition, { ...template, metadata: {} }).filter(isFixed);
}

/** The Applications, written or generated, that their projects do not permit. */
export const forbiddenApplications: Check = ({ objects }) =>
  objects.ofKind(ARGO, 'AppProject').length === 0
    ? []
    : ['Application', 'ApplicationSet']
        .flatMap((kind) => wellFormed(objects, ARGO, kind))
        .flatMap((definition) => judgeDefinition(objects, definition));
