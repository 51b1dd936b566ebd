import { SYNC_OPTIONS } from '../../deployers/argo-cd/annotations';
import { syncOptionsOf } from '../../deployers/argo-cd/sync-options';
import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { list } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { closestWord } from '../../manifest/spelling';
import { applicationsIn, applicationSpecOf } from '../../model/references/others';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { annotatedInWaves } from '../deployer';

type Level = 'object' | 'application';

// Spelling out the default, as in `Validate=true`, is ignored too, but does what it says.
const BOOLEAN = ['true', 'false'];
const OR_CONFIRM = [...BOOLEAN, 'confirm'];

const OPTIONS = new Map<string, { values: readonly string[]; only?: Level }>([
  ['ApplyOutOfSyncOnly', { values: BOOLEAN, only: 'application' }],
  ['ClientSideApplyMigration', { values: BOOLEAN, only: 'application' }],
  ['CreateNamespace', { values: BOOLEAN, only: 'application' }],
  ['Delete', { values: OR_CONFIRM }],
  ['FailOnSharedResource', { values: BOOLEAN, only: 'application' }],
  ['Force', { values: BOOLEAN, only: 'object' }],
  ['Prune', { values: OR_CONFIRM }],
  ['PruneLast', { values: BOOLEAN }],
  ['PrunePropagationPolicy', { values: ['foreground', 'background', 'orphan'], only: 'application' }],
  ['Replace', { values: BOOLEAN }],
  ['RespectIgnoreDifferences', { values: BOOLEAN, only: 'application' }],
  ['ServerSideApply', { values: BOOLEAN }],
  ['SkipDryRunOnMissingResource', { values: BOOLEAN }],
  ['Validate', { values: BOOLEAN }],
]);

/** A build of Argo CD that hands its Applications to Flux knows these. */
const OF_FLAMINGO = /^(FluxSubsystem|AutoCreateFluxResources)=/;

const HOME: Readonly<Record<Level, string>> = {
  object: `the ${SYNC_OPTIONS} annotation of the objects that need it`,
  application: 'spec.syncPolicy.syncOptions of the Application',
};

function inspect(resource: Resource, level: Level, option: unknown): Finding[] {
  const ignored = (): string => `Argo CD ignores the sync option ${show(option)} of ${labelOf(resource)}`;
  const misspelt = (fix: string): Finding[] => [
    about(errorAt(resource, 'misspelt-sync-option', ignored(), fix), option),
  ];
  const useless = (fix: string): Finding[] => [
    about(warningAt(resource, 'ignored-sync-option', ignored(), fix), option),
  ];
  // The schema refuses it.
  if (typeof option !== 'string' || OF_FLAMINGO.test(option)) return [];
  const [writtenName, writtenValue = '', ...more] = option.split(/[=:]/).map((part) => part.trim());
  if (more.length > 0)
    return misspelt(level === 'object' ? 'put a comma between options' : 'give each option a list item of its own');

  const name = OPTIONS.has(writtenName) ? writtenName : closestWord(writtenName, [...OPTIONS.keys()]);
  // Not an error, since a later Argo CD may know it.
  if (!name) return useless(`remove it, or use one of ${[...OPTIONS.keys()].join(', ')}`);
  const { values, only = level } = OPTIONS.get(name)!;
  const value = closestWord(writtenValue, values);
  if (option !== `${name}=${value}`)
    return misspelt(`did you mean ${(value ? [value] : values).map((each) => `${name}=${each}`).join(' or ')}?`);
  return only === level ? [] : useless(`move it to ${HOME[only]}`);
}

function inspectApplication(resource: Resource): Finding[] {
  const isTemplate = (option: unknown): boolean =>
    resource.kind === 'ApplicationSet' && typeof option === 'string' && option.includes('{{');
  return list(applicationSpecOf(resource)?.syncPolicy?.syncOptions)
    .filter((option) => !isTemplate(option))
    .flatMap((option) => inspect(resource, 'application', option));
}

/** Argo CD matches options exactly, and says nothing of the rest: a misspelt `Prune=false` costs the object. */
export const syncOptions: Check = ({ objects }) => [
  ...objects
    .view(annotatedInWaves)
    .flatMap((resource) => syncOptionsOf(resource.body).flatMap((option) => inspect(resource, 'object', option))),
  ...applicationsIn(objects).flatMap((application) => (application.external ? [] : inspectApplication(application))),
];
