// A project may make a field optional or widen a limit, so a known schema alone proves little. These are the demands
// that define a kind or one of its entries, and that every release has made.
import { text } from '../../manifest/json';
import { isFluxGroup } from '../../manifest/kinds';
import { Violation } from '../kind-schema';
import { slipOf } from './strays';

/** By group: the fields that must be there, and those whose limits and patterns hold. Each is `Kind.path` in the spec. */
function demandsOf(group: string): { required?: RegExp; limited?: RegExp } {
  switch (isFluxGroup(group) ? 'fluxcd.io' : group) {
    case 'argoproj.io':
      return {
        required:
          /^Application(Set\.template\.spec)?\.(destination|project|sources?\.repoURL|ignoreDifferences\.kind|info\.\w+)$|^ApplicationSet\.(generators|template(\.metadata|\.spec)?|generators\.git\.(repoURL|revision))$|^AppProject\.(\w+list\.(group|kind)|roles\.name)$/,
      };
    case 'cert-manager.io':
      return {
        required:
          /^Certificate\.(secretName|issuerRef(\.name)?)$|Issuer\.(acme\.(server|privateKeySecretRef(\.name)?)|ca\.secretName|vault\.(auth|path|server))$/,
      };
    case 'traefik.io':
      return { required: /^IngressRoute\w*\.routes(\.match|\.(services|middlewares)\.name)?$/ };
    case 'gateway.networking.k8s.io':
      return {
        required:
          /^Gateway\.(gatewayClassName|listeners(\.(name|port|protocol))?)$|^GatewayClass\.controllerName$|^ReferenceGrant\.|Refs?\.(group|kind|name)$|\.(filters\.type|(headers|queryParams|add|set)\.(name|value))$/,
        limited: /\.(hostnames?|port|sectionName|namespace)$|^Gateway\.listeners\.name$/,
      };
    case 'fluxcd.io':
      return {
        required:
          /^(HelmRelease|Kustomization|GitRepository|OCIRepository|HelmChart|Bucket)\.interval$|^Kustomization\.prune$|\.(url|sourceRef|chart\.spec(\.chart)?)$|(Ref|dependsOn|From)\.name$|(values|substitute)From\.kind$|^(Kustomization|HelmChart)\.sourceRef\.kind$/,
        limited: /^\w+\.(interval|retryInterval|timeout)$|^OCIRepository\.url$|^GitRepository\.url$/,
      };
    case 'external-secrets.io':
      return {
        required:
          /SecretStore\.provider$|^ExternalSecret\.(data\.(secretKey|remoteRef(\.key)?)|dataFrom\.extract\.key)$/,
      };
    case 'monitoring.coreos.com':
      return {
        required: /^(Service|Pod)Monitor\.selector$|^PrometheusRule\.groups\.(name|rules\.expr)$/,
        limited: /\.(interval|scrapeTimeout|for)$/,
      };
    case 'postgresql.cnpg.io':
      return { required: /^(Database\.(cluster|name|owner)|ScheduledBackup\.schedule|Pooler\.(cluster|pgbouncer))$/ };
    case 'keda.sh':
      return { required: /^Scaled\w+\.(scaleTargetRef(\.name)?|jobTargetRef|triggers(\.type)?)$/ };
    case 'bitnami.com':
      return { required: /^SealedSecret\.encryptedData$/ };
    default:
      return {};
  }
}

/** A slip, or a choice less its first word, as `Prefix` for `PathPrefix`. */
function isMistaken(value: string, choices: readonly string[]): boolean {
  const isShortened = /^[A-Z][a-z]/.test(value) && choices.some((choice) => choice.endsWith(value));
  return isShortened || slipOf(value, choices) !== undefined;
}

/** Whether every version of the CRD refuses what a known schema does. */
export function isLasting(group: string, kind: string, violation: Violation): boolean {
  const { field, isWrongType, isMissing, allowed, value } = violation;
  if (isWrongType) return true;
  if (allowed) return typeof value === 'string' && isMistaken(value, allowed.map(text).filter(Boolean));
  const { required, limited } = demandsOf(group);
  const path = kind + field.replace(/^spec|\[\d+\]/g, '');
  return field.startsWith('spec.') && (isMissing ? required : limited)?.test(path) === true;
}
