import { ARGO_HOOK, ARGO_HOOK_DELETE_POLICY } from '../../deployers/argo-cd/annotations';
import { ARGO_HOOK_TYPES } from '../../deployers/argo-cd/hooks';
import { HELM_HOOK, HELM_HOOK_DELETE_POLICY } from '../../deployers/helm/annotations';
import { about, errorAt, warningAt } from '../../findings/finding';
import { FindingId } from '../../findings/ids';
import { listAnnotation } from '../../manifest/annotations';
import { annotationOf, labelOf } from '../../manifest/resource';
import { suggest } from '../../manifest/spelling';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { annotatedInWaves, annotationReaderOf } from '../deployer';

const HELM_HOOK_TYPES = [
  ...['install', 'upgrade', 'delete', 'rollback'].flatMap((event) => [`pre-${event}`, `post-${event}`]),
  'test',
  'test-success',
  'test-failure',
  'crd-install',
];

const ARGO_POLICIES = ['BeforeHookCreation', 'HookSucceeded', 'HookFailed'];
const HELM_POLICIES = ['before-hook-creation', 'hook-succeeded', 'hook-failed'];

const ANNOTATIONS: readonly { key: string; id: FindingId; report: typeof errorAt; words: readonly string[] }[] = [
  { key: ARGO_HOOK, id: 'misspelt-hook', report: errorAt, words: ARGO_HOOK_TYPES },
  { key: HELM_HOOK, id: 'misspelt-hook', report: errorAt, words: HELM_HOOK_TYPES },
  { key: ARGO_HOOK_DELETE_POLICY, id: 'misspelt-delete-policy', report: errorAt, words: ARGO_POLICIES },
  // Only a warning: it comes from someone else's chart, and the install works all the same.
  { key: HELM_HOOK_DELETE_POLICY, id: 'misspelt-delete-policy', report: warningAt, words: HELM_POLICIES },
];

/** Argo CD silently drops an object that has no hook type it knows, and passes over an unknown delete policy. */
export const misspeltHook: Check = ({ objects }) =>
  ANNOTATIONS.flatMap(({ key, id, report, words }) =>
    objects.view(annotatedInWaves).flatMap((resource) => {
      if (annotationOf(resource.body, key) === undefined) return [];
      const written = listAnnotation(resource.body, key);
      if (written.length === 0 && id === 'misspelt-hook') written.push('');
      const unknown = written.filter((word) => !words.includes(word));
      const isDropped = id === 'misspelt-hook' && unknown.length === written.length;
      const outcome = isDropped ? 'does not know, so the object may never be applied' : 'ignores';
      return unknown.map((word) => {
        const cause = `${key} of ${labelOf(resource)} has ${show(word)}, which ${annotationReaderOf(objects, resource)} ${outcome}`;
        return about(report(resource, id, cause, suggest(word, words)), key, word);
      });
    }),
  );
