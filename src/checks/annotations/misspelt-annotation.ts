import { ARGO_HOOK, ARGO_HOOK_DELETE_POLICY, SYNC_OPTIONS, SYNC_WAVE } from '../../deployers/argo-cd/annotations';
import { errorAt, Finding } from '../../findings/finding';
import { WAIT_FOR } from '../../manifest/annotations';
import { record } from '../../manifest/json';
import { labelOf, labelsOf } from '../../manifest/resource';
import { isOfFluxUser } from '../../model/argo-cd-use';
import { Check } from '../check';
import { show } from '../../schema/field-report';
import { closestWord } from '../../manifest/spelling';
import { survey } from './survey';

const KEYS = [SYNC_WAVE, SYNC_OPTIONS, ARGO_HOOK, ARGO_HOOK_DELETE_POLICY, WAIT_FOR];

function readerOf(key: string | undefined): string {
  return key === WAIT_FOR ? 'cdk8s-waves' : 'Argo CD';
}

/** An annotation that steers a sync does nothing under a key that is slightly off, or among the labels. */
export const misspeltAnnotation: Check = ({ objects }) => {
  const { annotationKeys, labelKeys } = objects.view(survey);
  const meanings = new Map(annotationKeys.map((key) => [key, KEYS.includes(key) ? undefined : closestWord(key, KEYS)]));
  if (![...meanings.values()].some(Boolean) && !labelKeys.some((key) => KEYS.includes(key))) return [];
  const findings: Finding[] = [];
  for (const resource of objects.own) {
    if (isOfFluxUser(objects, resource)) continue;
    const annotations = record(resource.body.metadata?.annotations);
    for (const key of Object.keys(annotations).filter((each) => meanings.get(each))) {
      const cause = `${readerOf(meanings.get(key))} ignores the annotation ${show(key)} of ${labelOf(resource)}`;
      findings.push(errorAt(resource, 'misspelt-annotation', cause, `did you mean ${meanings.get(key)}?`));
    }
    for (const key in labelsOf(resource.body)) {
      if (!KEYS.includes(key) || annotations[key] !== undefined) continue;
      const cause = `${key} is a label of ${labelOf(resource)}, and ${readerOf(key)} reads only the annotation`;
      findings.push(errorAt(resource, 'misspelt-annotation', cause, 'move it to metadata.annotations'));
    }
  }
  return findings;
};
