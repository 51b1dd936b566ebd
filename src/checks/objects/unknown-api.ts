import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { groupOf, labelOf, Resource } from '../../manifest/resource';
import { Check } from '../check';
import { schemaOf } from '../../schema';
import { SERVED_VERSIONS } from '../../schema/built-in/versions';
import { show } from '../../schema/field-report';
import { closestWord } from '../../manifest/spelling';

/** Only a warning, since an old cluster may still serve it. */
function removed(resource: Resource, fix: string): Finding[] {
  const cause = `${labelOf(resource)} is of ${resource.body.apiVersion}, which no Kubernetes since 1.26 serves`;
  return [warningAt(resource, 'removed-api', cause, fix)];
}

function inspectVersion(resource: Resource, served: readonly string[]): Finding[] {
  const { apiVersion } = resource.body;
  const { group } = resource;
  const wasServed = /\/v\d(alpha|beta)\d$/.test(apiVersion) && (group === groupOf(served[0]) || group === 'extensions');
  if (wasServed) return removed(resource, `use ${served[0]}, and its fields`);
  const cause = `apiVersion of ${labelOf(resource)} is ${show(apiVersion)}, which has no such kind`;
  return [about(errorAt(resource, 'unserved-version', cause, `use ${served[0]}`), apiVersion)];
}

function inspectUnknownKind(resource: Resource): Finding[] {
  const { kind, body } = resource;
  if (kind === 'PodSecurityPolicy')
    return removed(resource, 'remove it, and label the namespace for Pod Security admission');
  const meant = closestWord(kind, [...SERVED_VERSIONS.keys()]);
  const cause = `${body.apiVersion} has no kind ${show(kind)}`;
  return meant ? [errorAt(resource, 'misspelt-kind', cause, `did you mean ${meant}?`)] : [];
}

/** Kinds and versions that no CRD can supply: a CRD's group has a dot, and is not one of Kubernetes' own. */
export const unknownApi: Check = ({ objects }) =>
  objects.kinds.flatMap((resources) => {
    const schema = schemaOf(resources[0].body, objects);
    if (schema?.source !== 'built-in') return [];
    const served = schema.servedVersions;
    return resources
      .filter(({ external, body }) => !external && !served?.includes(body.apiVersion))
      .flatMap((resource) => (served ? inspectVersion(resource, served) : inspectUnknownKind(resource)));
  });
