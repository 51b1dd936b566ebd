import { ARGO_HOOK, ARGO_HOOK_DELETE_POLICY, SYNC_OPTIONS, SYNC_WAVE } from '../../manifest/annotations';
import { errorAt, Finding } from '../../manifest/finding';
import { record } from '../../manifest/json';
import { labelOf, labelsOf } from '../../manifest/resource';
import { Check } from '../check';
import { show } from '../objects/field-report';
import { closestWord } from '../../manifest/spelling';

const KEYS = [SYNC_WAVE, SYNC_OPTIONS, ARGO_HOOK, ARGO_HOOK_DELETE_POLICY];

/** An annotation that steers a sync does nothing under a key that is slightly off, or among the labels. */
export const misspeltAnnotation: Check = ({ objects }) => {
  const findings: Finding[] = [];
  const meanings = new Map<string, string | undefined>(KEYS.map((key) => [key, undefined]));
  for (const resource of objects.own) {
    const annotations = record(resource.body.metadata?.annotations);
    for (const key in annotations) {
      if (!meanings.has(key)) meanings.set(key, closestWord(key, KEYS));
      const meant = meanings.get(key);
      if (meant)
        findings.push(
          errorAt(
            resource,
            'misspelt-annotation',
            `Argo CD ignores the annotation ${show(key)} of ${labelOf(resource)}`,
            `did you mean ${meant}?`,
          ),
        );
    }
    for (const key in labelsOf(resource.body)) {
      if (KEYS.includes(key) && annotations[key] === undefined) {
        findings.push(
          errorAt(
            resource,
            'misspelt-annotation',
            `${key} is a label of ${labelOf(resource)}, and Argo CD reads only the annotation`,
            'move it to metadata.annotations',
          ),
        );
      }
    }
  }
  return findings;
};
