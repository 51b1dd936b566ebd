// What Argo CD refuses of an ApplicationSet.
import { isRecord, record, Untyped } from '../../../manifest/json';
import { valuesAt } from '../../../model/placeholders';

/** The message completes "ApplicationSet NAME ...". */
export class Refused extends Error {
  public constructor(
    cause: string,
    public readonly fix: string,
  ) {
    super(cause);
  }
}

const NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_VALUE = /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/;

const OF_SOURCE = {
  string:
    'repoURL path chart targetRevision ref helm.releaseName helm.values helm.valueFiles helm.parameters.name ' +
    'helm.parameters.value kustomize.namePrefix kustomize.nameSuffix kustomize.images plugin.env.value',
  boolean: 'directory.recurse helm.skipCrds helm.ignoreMissingValueFiles helm.parameters.forceString',
};
const OF_SPEC = {
  string: 'project destination.name destination.server destination.namespace syncPolicy.syncOptions info.value',
  boolean: ['enabled', 'prune', 'selfHeal', 'allowEmpty'].map((key) => `syncPolicy.automated.${key}`).join(' '),
  number: 'revisionHistoryLimit syncPolicy.retry.limit syncPolicy.retry.backoff.factor',
};
const MAPS_OF_TEXT = ['metadata', 'spec.syncPolicy.managedNamespaceMetadata'].flatMap((owner) => [
  `${owner}.labels`,
  `${owner}.annotations`,
]);

/** A `templatePatch` is text, so no schema holds what it turns into to the types of an Application. */
export function refuseMistypedPatch(patch: unknown): void {
  if (!isRecord(patch))
    throw new Refused('has a templatePatch that gives no map', 'write it as a part of an Application');
  const typed = Object.entries({ spec: OF_SPEC, 'spec.source': OF_SOURCE, 'spec.sources': OF_SOURCE }).flatMap(
    ([owner, types]) =>
      Object.entries(types).flatMap(([type, paths]) =>
        paths
          .split(' ')
          .flatMap((path) =>
            valuesAt(patch, `${owner}.${path}`).map((value) => ({ path: `${owner}.${path}`, type, value })),
          ),
      ),
  );
  const inMaps = MAPS_OF_TEXT.flatMap((path) =>
    Object.entries(record(valuesAt(patch, path)[0])).map(([key, value]) => ({
      path: `${path}.${key}`,
      type: 'string',
      value,
    })),
  );
  const wrong = [...typed, ...inMaps].find(({ type, value }) => value !== null && typeof value !== type);
  if (!wrong) return;
  const [wanted, fix] =
    wrong.type === 'string' ? ['text', 'put it in quotes'] : [`a ${wrong.type}`, 'write it with no quotes'];
  throw new Refused(`has a templatePatch in which ${wrong.path} is not ${wanted}`, fix);
}

/** The API server refuses these of any object. */
export function whyMetadataIsRefused({ name = '', labels }: Untyped, isGo: boolean): Refused | undefined {
  const fixFor = (value: string, otherwise: string): string => {
    if (value.includes('<no value>')) return 'correct the name of the parameter, which the generator does not give';
    if (!value.includes('{{')) return otherwise;
    return `correct the name of the parameter${isGo ? '' : ', or set goTemplate if this is a Go template'}`;
  };
  if (!NAME.test(name) || name.length > 253) {
    const fix = fixFor(String(name), 'use lower-case letters, digits, "-" and ".", as a normalized parameter has');
    return new Refused(`makes an Application with the name ${JSON.stringify(name)}`, fix);
  }
  for (const [key, value] of Object.entries(record(labels))) {
    if (typeof value !== 'string' || LABEL_VALUE.test(value)) continue;
    const fix = fixFor(value, 'use at most 63 letters, digits, "-", "_" and ".", or make it an annotation');
    return new Refused(`gives Application ${name} the label ${key}: ${JSON.stringify(value)}`, fix);
  }
  return undefined;
}
