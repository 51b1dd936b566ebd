// An object of one chart can bear on an object of another only if they have a topic in common: one has the name that
// the other mentions, defines the other's kind, or serves the same host. Topics err on the side of too many.
import { KubeObject, list, text } from '../manifest/json';
import { isBuiltInGroup, isKnownClusterScoped } from '../manifest/kinds';
import { Document, groupOf, labelsOf, nameOf } from '../manifest/resource';
import { podTemplateOf } from './pods';
import { domainPatternsOf, exactPatternsOf, kindsProvidedBy } from './provided-kinds';

const CRD = 'CustomResourceDefinition';
const APP_NAME = 'app.kubernetes.io/name';
/** Cluster-scoped, but there may be one for each application, and each is found by its name. */
const NUMEROUS = ['Namespace', 'ClusterRole', 'ClusterRoleBinding', 'PersistentVolume', CRD];
/** Longer strings are scripts and files, not references. */
const LONGEST_REFERENCE = 1024;

function namespaceOf(body: KubeObject): string {
  return isKnownClusterScoped(groupOf(body.apiVersion), body.kind) ? '' : text(body.metadata?.namespace);
}

/** The words in a value that could be a name or a host. */
function wordsIn(value: unknown, words = new Set<string>()): Set<string> {
  if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) wordsIn(item, words);
  if (typeof value !== 'string' || value.length > LONGEST_REFERENCE) return words;
  words.add(value);
  if (/[^-\w.*]/.test(value)) for (const word of value.split(/[^-\w.*]+/)) words.add(word);
  return words;
}

function hostsOf({ kind, spec }: KubeObject): string[] {
  if (!/^Ingress$|Route/.test(kind)) return [];
  const hosts = [...wordsIn(spec)].filter((word) => /^[-\w*]+\.[-\w.]+$/.test(word));
  return hosts.length > 0 ? hosts : [''];
}

function wildcardOver(host: string): string {
  return host.replace(/^[^.]+/, '*');
}

/** What two objects may both lay claim to. */
function claimsOf(body: KubeObject): string[] {
  const { spec } = body;
  const secrets = [spec?.secretName, ...list(spec?.tls).map((entry) => entry?.secretName)].filter(Boolean);
  const rules = body.kind === 'Ingress' ? list(spec?.rules) : [];
  return [
    ...secrets.map((name) => `secret ${namespaceOf(body)}/${name}`),
    ...rules.flatMap((rule) => list(rule?.http?.paths).map((entry) => `path ${rule.host}${entry?.path}`)),
    ...hostsOf(body).map((host) => `host ${host}`),
  ];
}

function topicsOf(body: KubeObject): string[] {
  const [namespace, name] = [namespaceOf(body), nameOf(body)];
  const isCustom = !isBuiltInGroup(groupOf(body.apiVersion));
  const kinds = body.kind === CRD ? [`${body.spec?.group}/${body.spec?.names?.kind}`] : kindsProvidedBy(body);
  const mentions = [...wordsIn(podTemplateOf(body)?.spec)];
  return [
    `name ${namespace}/${name}`,
    // A custom kind may be cluster-scoped, and Traefik joins a namespace and a name with a dash.
    ...(isCustom ? [`name /${name}`, `name /${namespace}-${name}`] : []),
    ...kinds.map((kind) => `kind ${kind}`),
    ...mentions.map((word) => `mention ${namespace}/${word}`),
    ...claimsOf(body),
    ...hostsOf(body).map((host) => `under ${wildcardOver(host)}`),
  ];
}

/** For each object of a chart, its topics, or that it serves the whole cluster. */
export function topicsOfChart(documents: readonly Document[]): (string[] | 'shared')[] {
  const classes = documents.filter(({ body }) => body.kind === 'IngressClass' || body.kind === 'GatewayClass');
  const controllers = new Set(classes.map(({ body }) => labelsOf(body)[APP_NAME]));
  const isOfController = (body: KubeObject): boolean =>
    (body.kind === 'Service' || podTemplateOf(body) !== undefined) &&
    (controllers.has(undefined) || controllers.has(labelsOf(body)[APP_NAME]));
  const isShared = (body: KubeObject): boolean =>
    (isKnownClusterScoped(groupOf(body.apiVersion), body.kind) && !NUMEROUS.includes(body.kind)) ||
    nameOf(body) === 'argocd-cm' ||
    isOfController(body);
  return documents.map(({ body }) => (isShared(body) ? 'shared' : topicsOf(body)));
}

/** @param namespaces those that objects are in, by which a reference to another namespace is recognised */
export function topicsAskedBy(documents: readonly Document[], namespaces: ReadonlySet<string>): Set<string> {
  const topics = new Set<string>();
  for (const { body } of documents) {
    const [group, own] = [groupOf(body.apiVersion), namespaceOf(body)];
    const words = [...wordsIn(body.kind === CRD ? [body.metadata, body.spec?.conversion] : body)];
    for (const namespace of new Set(['', own, ...words.filter((word) => namespaces.has(word))])) {
      for (const word of words) topics.add(`name ${namespace}/${word}`);
    }
    const kinds = [...exactPatternsOf(group, body.kind), ...domainPatternsOf(group, body.kind)];
    for (const kind of kinds) topics.add(`kind ${kind}`);
    for (const name of [nameOf(body), body.spec?.secretName]) topics.add(`mention ${own}/${name}`);
    for (const claim of claimsOf(body)) topics.add(claim);
    for (const host of hostsOf(body)) topics.add(host.startsWith('*') ? `under ${host}` : `host ${wildcardOver(host)}`);
  }
  return topics;
}
