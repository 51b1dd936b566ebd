// From traefik/traefik: getProtocol in pkg/provider/kubernetes/ingress.
import { about, Finding, warningAt } from '../../findings/finding';
import { list, text } from '../../manifest/json';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { references } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { targetOf } from '../../model/resolve';
import { TRAEFIK_PREFIX } from '../../model/routes/traefik-references';
import { Check } from '../check';
import { isTranslated, servedByTraefik } from '../routes/ignored-access-control';

const NGINX = 'nginx.ingress.kubernetes.io/';
const SERVERS_SCHEME = `${TRAEFIK_PREFIX}service.serversscheme`;
const SCHEMES = new Map([
  ['HTTPS', 'https'],
  ['GRPCS', 'https'],
  ['GRPC', 'h2c'],
]);

/** The annotation that tells nginx how to speak to the backend, and Traefik's name for that. */
function wantedBy({ body }: Resource): { key: string; scheme: string } | undefined {
  const scheme = SCHEMES.get(text(annotationOf(body, `${NGINX}backend-protocol`)).toUpperCase());
  if (scheme) return { key: `${NGINX}backend-protocol`, scheme };
  const key = `${NGINX}ssl-passthrough`;
  return annotationOf(body, key) === 'true' ? { key, scheme: 'https' } : undefined;
}

/** Whether Traefik is sure to speak plain HTTP to it. */
function getsPlainHttp(objects: ObjectIndex, backend: Reference): boolean {
  const service = targetOf(objects, backend);
  if (!service || annotationOf(service.body, SERVERS_SCHEME)) return false;
  const port = list(service.body.spec?.ports).find((each) => [each?.port, each?.name].includes(backend.port));
  return port !== undefined && port.port !== 443 && !text(port.name).startsWith('https');
}

function inspect(objects: ObjectIndex, ingress: Resource): Finding[] {
  const wanted = wantedBy(ingress);
  if (!wanted || isTranslated(ingress) || ingress.external) return [];
  const backend = references(objects, ingress, 'backend').find((each) => getsPlainHttp(objects, each));
  if (!backend) return [];
  const cause =
    `${labelOf(ingress)} is served by Traefik, whose Ingress provider ignores ${wanted.key} ` +
    `and speaks plain HTTP to port ${backend.port} of the Service ${backend.name}`;
  const fix = `annotate that Service with ${SERVERS_SCHEME}: ${wanted.scheme}, or remove the annotation if plain HTTP is right`;
  return [about(warningAt(ingress, 'ignored-backend-protocol', cause, fix), backend.name)];
}

export const ignoredBackendProtocol: Check = ({ objects }) =>
  objects.view(servedByTraefik).flatMap((ingress) => inspect(objects, ingress));
