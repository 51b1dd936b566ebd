import { Finding } from '../../findings/finding';
import { leavesOf, list, record, text, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { unitsDefinedBy } from '../../model/child-units';
import { ARGO, createsDestination } from '../../model/ecosystems/argo-cd';
import { ObjectIndex } from '../../model/object-index';
import { applicationSpecOf } from '../../model/references/others';
import { Check } from '../check';
import { wellFormed } from '../custom/well-formed';
import { ObjectChecker } from '../object-checker';
import { projectWarnings } from './project-entries';
import {
  checkChartUrl,
  checkGitUrl,
  checkGlob,
  checkOneRevision,
  checkReleaseName,
  hasCredentials,
} from './source-rules';
import {
  checkIgnoreRule,
  checkNamespaceMetadata,
  overriddenNamespaceFaults,
  refuseReplaceWithApply,
} from './sync-rules';

/** Runs rules on one part of an Application. */
type Judge = (part: unknown, rules: (check: ObjectChecker) => void) => void;

function inspectSource(judge: Judge, at: string, source: Untyped, all: readonly Untyped[], name: string): void {
  const { repoURL: url, chart, helm, directory } = source;
  judge(url, (check) => {
    if (hasCredentials(url)) {
      const fix = 'take it out, and give Argo CD the credentials in a repository Secret';
      check.warn('credentials-in-url', `${at}.repoURL has a user name or password in it`, fix);
    } else if (chart) checkChartUrl(check, `${at}.repoURL`, url, 'write path in place of chart');
    else checkGitUrl(check, `${at}.repoURL`, url);
  });
  const releaseName = helm?.releaseName || undefined;
  if (chart || helm) judge(releaseName, (check) => checkReleaseName(check.lenient, `${at}.helm`, releaseName, name));
  for (const part of ['include', 'exclude']) {
    const glob = text(directory?.[part]);
    const needsRecursion = part === 'include' && !directory?.recurse;
    if (glob) judge(glob, (check) => checkGlob(check, `${at}.directory.${part}`, glob, needsRecursion));
  }
  const checkout = (of: Untyped): { url: string; revision: string } => ({
    url: of.repoURL,
    revision: of.targetRevision || 'HEAD',
  });
  all.forEach((other, i) => {
    if (chart || !other.ref || !list(helm?.valueFiles).some((file) => file.startsWith(`$${other.ref}/`))) return;
    const [own, values] = [checkout(source), { ...checkout(other), at: `sources[${i}]` }];
    judge([own, values], (check) => checkOneRevision(check, own, values));
  });
}

function inspectSpec(judge: Judge, spec: Untyped, name: string): void {
  const sources = list(spec.sources);
  sources.forEach((source, i) => inspectSource(judge, `sources[${i}]`, source, sources, name));
  if (sources.length === 0 && spec.source) inspectSource(judge, 'source', spec.source, [], name);
  for (const rule of list(spec.ignoreDifferences)) judge(rule, (check) => checkIgnoreRule(check, rule));
  judge(spec.syncPolicy, (check) => {
    const { syncOptions, managedNamespaceMetadata: metadata } = record(spec.syncPolicy);
    const both = ['Replace=true', 'ServerSideApply=true'];
    if (both.every((option) => list(syncOptions).includes(option))) refuseReplaceWithApply(check, both.join(' and '));
    if (metadata)
      checkNamespaceMetadata(check, metadata, createsDestination({ spec } as Untyped), 'CreateNamespace=true');
  });
}

function inspectDestination(check: ObjectChecker, { server, name }: Untyped): void {
  // Argo CD looks it up as it is written. A Secret could register any text as a server, but hardly its own cluster's name.
  if (!name && /^[a-z][-a-z\d.]*$/.test(text(server))) {
    const cause = `its destination.server is ${JSON.stringify(server)}, which is no URL, so Argo CD finds no cluster`;
    const fix = "give the URL of the API server, or a cluster's name as destination.name";
    (server === 'in-cluster' ? check : check.lenient).refuse('invalid-destination', cause, fix);
  }
  if (Boolean(server) !== Boolean(name)) return;
  const cause = `its destination has ${server ? 'both a server and a name' : 'no server and no name'}, which Argo CD refuses`;
  check.refuse('invalid-destination', cause, 'give one of them');
}

function inspect(objects: ObjectIndex, resource: Resource, findings: Finding[]): void {
  const isSet = resource.kind === 'ApplicationSet';
  const judge: Judge = (part, rules) => {
    if (!isSet || !leavesOf(part).some((value) => value.includes('{{')))
      rules(new ObjectChecker(resource, part, findings));
  };
  const spec = applicationSpecOf(resource);
  // A patch, or a generator's own template, may change any of it.
  if (isSet && (resource.body.spec.templatePatch || list(resource.body.spec.generators).some(hasOwnTemplate))) return;
  inspectSpec(judge, spec, isSet ? '' : resource.name);
  judge(spec.destination, (check) => inspectDestination(check, spec.destination));
  if (!spec.syncPolicy?.managedNamespaceMetadata) return;
  const [fault] = unitsDefinedBy(objects, resource).flatMap(({ application, documents }) =>
    overriddenNamespaceFaults(application!.document.body, documents, 'its source'),
  );
  if (fault) judge(undefined, (check) => check.warn(fault.id, fault.cause, fault.fix));
}

function hasOwnTemplate(generator: Untyped): boolean {
  return Object.values(record(generator)).some((options) => leavesOf(options?.template).some(Boolean));
}

/** What the constructs refuse of an Application or a project by itself, in any object. */
export const invalidApplications: Check = ({ objects }) => {
  const findings: Finding[] = [];
  for (const kind of ['Application', 'ApplicationSet'])
    for (const resource of wellFormed(objects, ARGO, kind)) inspect(objects, resource, findings);
  for (const project of wellFormed(objects, ARGO, 'AppProject')) {
    const check = new ObjectChecker(project, project.body.spec, findings);
    for (const { id, cause, fix } of projectWarnings(project.body)) check.warn(id, cause, fix);
  }
  return findings;
};
