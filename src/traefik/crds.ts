import { arrayOf, BOOLEAN, compactCrd, INTEGER, open, Schema, STRING, STRING_MAP } from '../common/compact-crd';
import { KubeObject } from '../manifest/json';

const STRINGS = arrayOf(STRING);
const DURATION: Schema = { 'x-kubernetes-int-or-string': true };

const MIDDLEWARE = open({
  basicAuth: open({ secret: STRING, realm: STRING, removeHeader: BOOLEAN }),
  buffering: open({ maxRequestBodyBytes: INTEGER, memRequestBodyBytes: INTEGER }),
  headers: open({ customRequestHeaders: STRING_MAP, customResponseHeaders: STRING_MAP }),
  ipAllowList: open({ sourceRange: STRINGS, ipStrategy: open({ depth: INTEGER }) }),
  redirectScheme: open({ scheme: STRING, port: STRING, permanent: BOOLEAN }),
  replacePathRegex: open({ regex: STRING, replacement: STRING }),
  stripPrefix: open({ prefixes: STRINGS }),
  stripPrefixRegex: open({ regex: STRINGS }),
});

const SERVERS_TRANSPORT = open({
  serverName: STRING,
  insecureSkipVerify: BOOLEAN,
  forwardingTimeouts: open({ dialTimeout: DURATION, responseHeaderTimeout: DURATION, idleConnTimeout: DURATION }),
});

function crd(kind: string, spec: Schema = open()): KubeObject {
  return compactCrd({
    group: 'traefik.io',
    version: 'v1alpha1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    scope: 'Namespaced',
    spec,
  });
}

/** All ten, because Traefik's CRD provider serves nothing until it can watch every one of them. */
export const TRAEFIK_CRDS: readonly KubeObject[] = [
  crd('IngressRoute'),
  crd('IngressRouteTCP'),
  crd('IngressRouteUDP'),
  crd('Middleware', MIDDLEWARE),
  crd('MiddlewareTCP'),
  crd('ServersTransport', SERVERS_TRANSPORT),
  crd('ServersTransportTCP'),
  crd('TLSOption'),
  crd('TLSStore'),
  crd('TraefikService'),
];
