import { ARGO_HOOK, ARGO_HOOK_DELETE_POLICY, SYNC_OPTIONS, SYNC_WAVE } from '../../deployers/argo-cd/annotations';
import { errorAt, Finding } from '../../findings/finding';
import { record } from '../../manifest/json';
import { labelOf, labelsOf } from '../../manifest/resource';
import { Check } from '../check';
import { show } from '../../schema/field-report';
import { closestWord } from '../../manifest/spelling';
import { survey } from './survey';

const KEYS = [SYNC_WAVE, SYNC_OPTIONS, ARGO_HOOK, ARGO_HOOK_DELETE_POLICY];

/** An annotation that steers a sync does nothing under a key that is slightly off, or among the labels. */
export const misspeltAnnotation: Check = ({ objects }) => {
  const { annotationKeys, labelKeys } = objects.view(survey);
  const meanings = new Map(annotationKeys.map((key) => [key, KEYS.includes(key) ? undefined : closestWord(key, KEYS)]));
  if (![...meanings.values()].some(Boolean) && !labelKeys.some((key) => KEYS.includes(key))) return [];
  return objects.own.flatMap((resource) => {
    const annotations = record(resource.body.metadata?.annotations);
    const misspelt = Object.keys(annotations).filter((key) => meanings.get(key));
    const misplaced = Object.keys(labelsOf(resource.body)).filter(
      (key) => KEYS.includes(key) && annotations[key] === undefined,
    );
    const report = (cause: string, fix: string): Finding => errorAt(resource, 'misspelt-annotation', cause, fix);
    const label = labelOf(resource);
    return [
      ...misspelt.map((key) =>
        report(`Argo CD ignores the annotation ${show(key)} of ${label}`, `did you mean ${meanings.get(key)}?`),
      ),
      ...misplaced.map((key) =>
        report(
          `${key} is a label of ${label}, and Argo CD reads only the annotation`,
          'move it to metadata.annotations',
        ),
      ),
    ];
  });
};
