import { isDeepStrictEqual } from 'node:util';
import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { KubeObject, leavesOf, list, record, text } from '../../manifest/json';
import { isBuiltInGroup, isBuiltInNamespace } from '../../manifest/kinds';
import { groupOf, labelOf, labelsOf, nameOf, Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { unitsDefinedBy } from '../../model/child-units';
import { ARGO, deploysToOwnCluster, EXCLUDED_KINDS, SECRET_TYPE_LABEL } from '../../model/ecosystems/argo-cd';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { projectNamed } from '../../model/references/others';
import { Unit } from '../../model/unit';
import { Check } from '../check';
import { wellFormed } from '../custom/well-formed';
import { Deployed, forbiddenBy, Refusal, refusalsOf, refusalsOfContents } from './project-refusals';
import { ProjectRules } from './project-rules';

function valueIn({ body }: Resource, key: string): string {
  return text(body.stringData?.[key]) || Buffer.from(text(body.data?.[key]), 'base64').toString();
}

/** What may permit more than a project lists: global projects, and repositories and clusters that belong to it. */
function extensions(objects: ObjectIndex): { isGlobal: boolean; secrets: Resource[]; hasUnreadSecrets: boolean } {
  const isArgoCds = (holder: unknown): boolean => SECRET_TYPE_LABEL in labelsOf(record(holder) as KubeObject);
  const mayNameProject = ({ body: { spec } }: Resource): boolean =>
    isArgoCds(spec?.template ?? spec?.target?.template) && /"project"|"dataFrom"/.test(JSON.stringify(spec));
  return {
    isGlobal: objects.all.some(
      ({ name, body }) =>
        /argo/.test(name) && /"globalProjects"|globalProjects:/.test(JSON.stringify(body.data ?? body.spec ?? '')),
    ),
    secrets: objects.ofKind('', 'Secret').filter((secret) => isArgoCds(secret.body) && valueIn(secret, 'project')),
    hasUnreadSecrets: objects.all.some(mayNameProject),
  };
}

const rulesOf = keyedView((objects, project: Resource) => {
  const own = objects.view(extensions).secrets.filter((secret) => valueIn(secret, 'project') === project.name);
  const urls = own.map((secret) => valueIn(secret, 'url'));
  return { rules: new ProjectRules(project.body, urls.filter(Boolean)), hasOwnClusters: urls.includes('') };
});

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

function isCertain(objects: ObjectIndex, application: KubeObject, project: Resource, { of, value }: Refusal): boolean {
  const { isGlobal, hasUnreadSecrets } = objects.view(extensions);
  const { rules, hasOwnClusters } = rulesOf(objects, project);
  if (isGlobal || of === 'new namespace') return false;
  if (of === 'kind') return true;
  // A project that lists none must rely on those that are added to it by hand.
  if (hasUnreadSecrets || list(project.body.spec[of === 'source' ? 'sourceRepos' : 'destinations']).length === 0)
    return false;
  return of === 'source' || !(hasOwnClusters || (!application.spec.destination.name && rules.mayNameOwnCluster(value)));
}

function judge(objects: ObjectIndex, definition: Resource, application: KubeObject, unit?: Unit): Finding[] {
  const { spec, metadata } = application;
  const project = projectNamed(objects, definition, spec?.project);
  if (!project || !objects.view(soundProjects).has(project) || !(spec.destination?.server || spec.destination?.name))
    return [];
  const { rules } = rulesOf(objects, project);
  const contents = unit ? deployedBy(objects, unit, text(spec.destination.namespace)) : [];
  // Argo CD creates no namespace that is there.
  const isNeeded = ({ of, value: name }: Refusal): boolean =>
    of !== 'new namespace' ||
    (deploysToOwnCluster(application) && !objects.find('', 'Namespace', '', name) && !isBuiltInNamespace(name));
  const refusals = [...refusalsOf(application, rules), ...refusalsOfContents(spec.destination, contents, rules)];
  const whose =
    labelOf(definition) + (definition.kind === 'Application' || !unit ? '' : `, for ${nameOf(application)}`);
  const findings = refusals.filter(isNeeded).map((refusal) => {
    const { id, cause, fix } = forbiddenBy(project.name, refusal.what, `${refusal.fix} of ${labelOf(project)}`);
    const at = isCertain(objects, application, project, refusal) ? errorAt : warningAt;
    return about(at(definition, id, `${whose}: ${cause}`, fix), refusal.value, spec.destination, project.body.spec);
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
