import { PropChecker } from '../common/prop-checker';
import { itemsOf } from '../manifest/annotations';
import { ISSUER_ANNOTATIONS } from '../model/ecosystems/cert-manager';
import { LEGACY_CLASS } from '../model/references/routes';
import { IngressRequest, IngressTranslation } from './dialect';
import { ConfigurableIngressProps } from './props';

const GCE_STATE = [
  'backends',
  'forwarding-rule',
  'https-forwarding-rule',
  'https-target-proxy',
  'redirect-url-map',
  'ssl-cert',
  'static-ip',
  'target-proxy',
  'url-map',
];

/** Written by Rancher, GCE's controller and kubectl. If we applied one, it and we would overwrite each other for ever. */
const OWNED_ELSEWHERE = new Set([
  'field.cattle.io/publicEndpoints',
  'kubectl.kubernetes.io/last-applied-configuration',
  ...GCE_STATE.map((name) => `ingress.kubernetes.io/${name}`),
]);

function withoutOwnedKeys(check: PropChecker, annotations: Record<string, string>): Record<string, string> {
  for (const key of Object.keys(annotations).filter((each) => OWNED_ELSEWHERE.has(each)))
    check.warn('controller-owned-annotation', `${key} is left out, because another program writes it`, 'remove it');
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => !OWNED_ELSEWHERE.has(key)));
}

/** The annotations that the user wrote, checked. */
export function userAnnotations(
  check: PropChecker,
  props: ConfigurableIngressProps,
  className: string | undefined,
): Record<string, string> {
  const given = { ...props.annotations, ...props.additionalAnnotations };
  check.annotations("an annotation's key", given);
  const annotations = withoutOwnedKeys(check, given);
  if (className !== undefined && (annotations[LEGACY_CLASS] ?? className) !== className) {
    check.refuse(
      'annotation-conflict',
      `${LEGACY_CLASS} is ${JSON.stringify(annotations[LEGACY_CLASS])}, but the class is ${className}`,
      'remove the annotation',
    );
  }
  for (const key of [ISSUER_ANNOTATIONS.issuer, ISSUER_ANNOTATIONS.clusterIssuer]) {
    if (key in annotations && props.tls?._source.type === 'issuer') {
      check.refuse(
        'annotation-conflict',
        `${key} asks for a second certificate in the Secret that tls already fills`,
        'remove the annotation, or use IngressTls.fromSecret',
      );
    }
  }
  return annotations;
}

/** Defaults, then the user's, then what features require, which nothing overrides. */
export function mergeAnnotations(
  check: PropChecker,
  request: IngressRequest,
  translation: IngressTranslation,
): Record<string, string> {
  const merged = { ...(request.useDefaults ? translation.defaultAnnotations : {}), ...request.annotations };
  for (const [key, required] of Object.entries(translation.requiredAnnotations ?? {})) {
    const own = request.annotations[key] ?? required;
    const value =
      own === required ? required : translation.listAnnotations?.includes(key) ? joinLists(required, own) : undefined;
    if (value === undefined) {
      const [given, needed] = [own, required].map((each) => JSON.stringify(each));
      const cause = `annotation ${key} is ${given}, but another prop requires ${needed}`;
      check.refuse('annotation-conflict', cause, 'remove the annotation, or the prop that sets it');
    }
    merged[key] = value ?? required;
  }
  return withoutOwnedKeys(check, merged);
}

/** Two comma-separated lists as one. Undefined if the second gives a `key=value` item of the first another value. */
function joinLists(required: string, own: string): string | undefined {
  const [first, second] = [required, own].map(itemsOf);
  const added = second.filter((item) => !first.includes(item));
  const keyOf = (item: string): string => item.split('=')[0].trim();
  return added.some((item) => first.map(keyOf).includes(keyOf(item))) ? undefined : [...first, ...added].join(',');
}
