import { annotated, configMap, job, object } from './objects';
import { Case, testCases } from './support';

const WAVE = 'argocd.argoproj.io/sync-wave';
const HOOK = 'argocd.argoproj.io/hook';

/** Shows that the folder is for Argo CD. */
const PROJECT = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'AppProject',
  metadata: { name: 'a', namespace: 'argocd' },
  spec: {},
};

describe('waves', () =>
  testCases([
    ...['0', '-3', '+2', '007'].map((wave): Case => [`the wave "${wave}"`, annotated({ [WAVE]: wave })]),
    ...['1.5', ' 1', '', '1e3', '0x1', '99999999999999999999', null, true].map((wave): Case => [
      `the wave ${JSON.stringify(wave)}`,
      annotated({ [WAVE]: wave }),
      'error malformed-wave',
      'not a whole number',
    ]),
    ['a wave without quotes', annotated({ [WAVE]: -1 }), 'error malformed-wave', 'put it in quotes: "-1"'],
    ['a key in the plural', annotated({ [`${WAVE}s`]: '1' }), 'error misspelt-annotation', `did you mean ${WAVE}?`],
    ['a wave among the labels', configMap({ labels: { [WAVE]: '1' } }), 'error misspelt-annotation', 'move it'],
    [
      'other annotations of Argo CD',
      annotated({ 'argocd.argoproj.io/compare-options': 'IgnoreExtraneous', 'argocd.argoproj.io/refresh': 'hard' }),
    ],
  ]));

describe('sync options', () => {
  const [MISSPELT, IGNORED] = ['error misspelt-sync-option', 'warning ignored-sync-option'];
  const onObject = (options: string) => annotated({ 'argocd.argoproj.io/sync-options': options });
  const onApp = (...syncOptions: unknown[]) =>
    object(
      'argoproj.io/v1alpha1',
      'Application',
      {},
      { spec: { project: 'default', destination: { name: 'in-cluster' }, syncPolicy: { syncOptions } } },
    );
  const onSet = (...options: string[]) =>
    object(
      'argoproj.io/v1alpha1',
      'ApplicationSet',
      {},
      { spec: { generators: [], template: { metadata: {}, spec: onApp(...options).spec } } },
    );
  testCases([
    [
      'options of an object',
      onObject('Prune=confirm, Delete=false,Force=true,Replace=true,SkipDryRunOnMissingResource=true,'),
    ],
    ['options that spell out the default', [onObject('Validate=true,Prune=true'), onApp('CreateNamespace=false')]],
    ['a letter missing', onObject('ServerSideAply=true'), MISSPELT, 'did you mean ServerSideApply=true?'],
    ['lower case', onObject('prune=false'), MISSPELT, 'did you mean Prune=false?'],
    ['a value in upper case', onObject('Prune=False'), MISSPELT, 'did you mean Prune=false?'],
    ['spaces around the sign', onObject('Prune = false'), MISSPELT, 'did you mean Prune=false?'],
    ['no value', onObject('PruneLast'), MISSPELT, 'PruneLast=true or PruneLast=false'],
    ['no comma', onObject('Prune=false Delete=false'), MISSPELT, 'comma'],
    ["an option of Flamingo's", onApp('FluxSubsystem=true')],
    ['an option that a later release may know', onObject('Teleport=true'), IGNORED],
    [
      'an option of Applications on an object',
      onObject('CreateNamespace=true'),
      IGNORED,
      'spec.syncPolicy.syncOptions',
    ],
    [
      'options of an Application',
      onApp('CreateNamespace=true', 'PrunePropagationPolicy=orphan', 'RespectIgnoreDifferences=true'),
    ],
    [
      'a misspelt option of an Application',
      onApp('CreateNamespaces=true'),
      MISSPELT,
      'did you mean CreateNamespace=true?',
    ],
    ['two options in one item', onApp('CreateNamespace=true,PruneLast=true'), MISSPELT, 'item of its own'],
    ['an option as a map', onApp({ CreateNamespace: true }), 'error schema-violation', 'use a string'],
    ['an option of objects on an Application', onApp('Force=true'), IGNORED],
    ['a template in an ApplicationSet', onSet('ServerSideApply={{ .serverSide }}')],
    ['a misspelt option in an ApplicationSet', onSet('ServersideApply=true'), MISSPELT],
  ]);
});

describe('hooks', () => {
  const hook = (annotations: object, spec?: object) => [job({ annotations }, spec), configMap()];
  testCases([
    [
      'hooks of Argo CD',
      hook({ [HOOK]: 'PreSync, PostSync', [`${HOOK}-delete-policy`]: 'HookSucceeded,BeforeHookCreation' }),
    ],
    [
      'hooks of Helm',
      hook({
        'helm.sh/hook': 'post-install,post-upgrade,post-rollback,test',
        'helm.sh/hook-delete-policy': 'hook-failed',
      }),
    ],
    [
      'a hook in the wrong case',
      hook({ [HOOK]: 'Presync' }),
      'error misspelt-hook',
      'never be applied. did you mean PreSync?',
    ],
    ['an empty hook', hook({ [HOOK]: '' }), 'error misspelt-hook', 'use one of PreSync'],
    [
      'a misspelt Helm hook beside a good one',
      hook({ 'helm.sh/hook': 'pre-install,pre-upgrade,post-upgarde' }),
      'error misspelt-hook',
      'ignores. did you mean post-upgrade?',
    ],
    [
      'a misspelt delete policy',
      hook({ [HOOK]: 'Sync', [`${HOOK}-delete-policy`]: 'HookSucceded' }),
      'error misspelt-delete-policy',
      'HookSucceeded?',
    ],
    [
      'a misspelt Helm delete policy',
      hook({ 'helm.sh/hook': 'post-install,post-upgrade', 'helm.sh/hook-delete-policy': 'hook-succeed' }),
      'warning misspelt-delete-policy',
    ],
    [
      'a Job that deletes itself at once',
      [...hook({}, { ttlSecondsAfterFinished: 0 }), PROJECT],
      'warning vanishing-job',
      `${HOOK}: Sync`,
    ],
    ['a hook that deletes itself at once', hook({ [HOOK]: 'Sync' }, { ttlSecondsAfterFinished: 0 })],
    ['a Job that stays for a while', [...hook({}, { ttlSecondsAfterFinished: 600 }), PROJECT]],
  ]);
});
