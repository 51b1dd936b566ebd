import { isRecord, Untyped } from '../../../manifest/json';
import { annotationOf } from '../../../manifest/resource';
import { DATA_KEY, Syntax } from '../../../manifest/syntax';
import { show } from '../../field-report';
import { parseQuantity } from '../../quantity';
import { amounts, isNativeResource } from './containers';
import { DOMAIN_FINALIZER, OPERANDS } from './metadata';
import { alike, all, each, forbid, keys, must, need, Place, Rule, RulesByType, unique } from './rule';
import { QUALIFIED_NAME } from './values';

const KEY: Syntax = {
  expected: DATA_KEY.expected,
  accepts: (key) => DATA_KEY.accepts(key) && key !== '.' && !key.startsWith('..'),
};

/** The keys that each type of Secret must have. A key with "|" may be either. */
const SECRET_KEYS = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
  ['kubernetes.io/dockercfg', ['.dockercfg']],
  ['kubernetes.io/basic-auth', ['username|password']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
]);
const ACCOUNT_NAME = 'kubernetes.io/service-account.name';

function isJsonMap(content: string): boolean {
  try {
    return isRecord(JSON.parse(content) ?? {});
  } catch {
    return false;
  }
}

function inspectSecretKey({ data, stringData, type }: Untyped, at: Place, choices: string): void {
  const key = choices.split('|').find((each) => stringData?.[each] !== undefined || data?.[each] !== undefined);
  if (!key)
    return at.refuse('data', `lacks the key ${choices.replace('|', ' or ')}`, `add it, since the type is ${type}`);
  const field = stringData?.[key] === undefined ? 'data' : 'stringData';
  const written = (field === 'data' ? data : stringData)[key] ?? '';
  const content = field === 'data' ? Buffer.from(written, 'base64').toString() : written;
  if (key.startsWith('.docker') && !isJsonMap(content))
    at.refuse([field, key], 'is not a JSON map', 'write it as docker login does', content);
  else if (key === 'ssh-privatekey' && !content) at.refuse([field, key], 'is empty', 'give it the key');
}

/** A bad key is often a key with its value, as in `password=...`, or with no value a piece of a password. */
const SECRET_KEY: Rule = (map, at) =>
  Object.keys(map).forEach((key, i) => {
    if (KEY.accepts(key)) return;
    const start = map[key] === null ? undefined : /^[-.\w]{0,40}[^-.\w]/.exec(key)?.[0];
    const which = start ? `that starts with ${show(start)}` : `in place ${i + 1}, which is not shown here`;
    const fix = `use ${KEY.expected}${map[key] === null ? ', and then ": " and a value in quotes' : ''}`;
    at.refuse('', `has a bad key ${which}`, fix, key);
  });

const SECRET: Rule = (secret, at) => {
  for (const choices of SECRET_KEYS.get(secret.type) ?? []) inspectSecretKey(secret, at, choices);
  if (secret.type === 'kubernetes.io/service-account-token')
    need(
      at,
      ['metadata', 'annotations', ACCOUNT_NAME],
      annotationOf(secret, ACCOUNT_NAME),
      `the type is ${secret.type}`,
    );
};

const COUNTED =
  /^(storage|requests\.storage|pods|services(\.nodeports|\.loadbalancers)?|replicationcontrollers|resourcequotas|secrets|configmaps|persistentvolumeclaims)$/;

const QUOTA: Rule = ({ scopes, hard }, at) => {
  for (const scope of ['BestEffort', 'Terminating'])
    if (scopes?.includes(scope) && scopes.includes(`Not${scope}`))
      at.refuse('scopes', `has ${scope} and Not${scope}`, 'keep one of them');
  for (const scope of scopes ?? []) {
    const counts = scope === 'BestEffort' ? /^pods$/ : /^(pods|((requests|limits)\.)?(cpu|memory))$/;
    const other = Object.keys(hard ?? {}).find(
      (name) => !name.includes('/') && !name.includes('hugepages') && name !== 'storage' && !counts.test(name),
    );
    if (other && scope !== 'VolumeAttributesClass')
      at.refuse(['hard', other], `cannot be counted in the scope ${scope}`, 'move it to a quota with no scope');
  }
};

/** Each of these is at most the next. */
const BOUNDS = ['min', 'defaultRequest', 'default', 'max'];

const LIMIT: Rule = (limit, at) => {
  const { type, min, max } = limit;
  if (type === 'Pod')
    for (const field of ['default', 'defaultRequest'])
      if (Object.keys(limit[field] ?? {}).length > 0) forbid(at, field, limit[field], 'the type is Pod');
  if (type === 'PersistentVolumeClaim' && min?.storage === undefined && max?.storage === undefined)
    at.refuse('', 'limits no storage', 'set min.storage or max.storage');
  BOUNDS.forEach((field, i) => {
    for (const name in limit[field]) {
      const above = BOUNDS.slice(i + 1).find(
        (other) => parseQuantity(limit[field][name])! > parseQuantity(limit[other]?.[name])!,
      );
      if (above)
        at.refuse(
          [field, name],
          `is ${show(limit[field][name])}, above its ${above} of ${show(limit[above][name])}`,
          'lower it',
        );
    }
  });
  for (const name in limit.maxLimitRequestRatio)
    at.apply(
      ['maxLimitRequestRatio', name],
      limit.maxLimitRequestRatio[name],
      must('at least 1', (ratio) => parseQuantity(ratio)! >= 1),
    );
  const isKnown = type === 'Pod' || type === 'Container' ? isNativeResource : isQuotaResource;
  const names = keys({
    expected: 'cpu, memory or the like, or a name with a domain',
    accepts: (name) => name.includes('/') || isKnown(name),
  });
  for (const field of [...BOUNDS, 'maxLimitRequestRatio']) at.apply(field, limit[field], names);
};

function isQuotaResource(name: string): boolean {
  return COUNTED.test(name) || isNativeResource(name.replace(/^requests\.|^limits\.(?!hugepages)/, ''));
}

export const CONFIGURATION_RULES: RulesByType = {
  'core.ConfigMap': () => ({
    fields: alike('data binaryData', keys(KEY)),
    check: ({ data, binaryData }, at) => {
      for (const key in binaryData)
        if (data && Object.hasOwn(data, key)) at.refuse(['binaryData', key], 'is in data too', 'keep one of them');
    },
  }),
  'core.Secret': () => ({ fields: alike('data stringData', SECRET_KEY), check: SECRET }),
  'core.NamespaceSpec': () => ({ fields: { finalizers: each(all(QUALIFIED_NAME, DOMAIN_FINALIZER)) } }),
  'core.ResourceQuotaSpec': () => ({
    fields: { hard: amounts(isQuotaResource, 'pods, requests.cpu, limits.memory, count/RESOURCE or the like') },
    check: QUOTA,
  }),
  'core.ScopedResourceSelectorRequirement': () => ({
    required: 'scopeName operator',
    check: (requirement, at) => {
      const { scopeName, operator } = requirement;
      if (scopeName.endsWith('Class') || operator === 'Exists') OPERANDS(requirement, at);
      else at.refuseValue('operator', operator, `use Exists, since the scope is ${scopeName}`);
    },
  }),
  'core.LimitRangeSpec': () => ({ fields: { limits: unique('type') } }),
  'core.LimitRangeItem': () => ({
    required: 'type',
    fields: {
      type: must('Container, Pod or PersistentVolumeClaim', (type) =>
        /^(Container|Pod|PersistentVolumeClaim)$|\//.test(type),
      ),
    },
    check: LIMIT,
  }),
};
