// The fields of Traefik 3.7's resources. One that Traefik cannot decode stops it from reading any of them, so these
// schemas are exactly as strict as upstream's. test/shared/crds.test.ts compares the two.
import {
  ANYTHING,
  arrayOf,
  atLeast,
  between,
  BOOLEAN,
  each,
  Fields,
  INT64,
  INT_OR_STRING,
  INTEGER,
  mapOf,
  object,
  oneOf,
  Schema,
  STRING,
  STRING_MAP,
  STRINGS,
  withRule,
} from './words';

const DURATION = { pattern: '^([0-9]+(ns|us|µs|ms|s|m|h)?)+$', ...INT_OR_STRING };
const STATUS_RANGES = arrayOf({ pattern: '^([1-5][0-9]{2}[,-]?)+$', ...STRING });
const COUNT = atLeast(0, INT64);
/** Traefik keeps the last thousand values of a 64-bit integer for its own routers. */
const PRIORITY = { maximum: 2 ** 63 - 1000, ...INTEGER };
const REFERENCE = object({ namespace: STRING }, { name: STRING });
const DOMAIN = object({ main: STRING, sans: STRINGS });
const PROXY_PROTOCOL = object({ version: between(1, 2) });
const STICKY = object({
  cookie: object({
    ...each(STRING, 'name domain path'),
    ...each(BOOLEAN, 'secure httpOnly'),
    maxAge: INTEGER,
    sameSite: oneOf('none', 'lax', 'strict', 'None', 'Lax', 'Strict'),
  }),
});

/** What a backend of any protocol has. */
const BACKEND = { namespace: STRING, weight: atLeast(0), nativeLB: BOOLEAN, nodePortLB: BOOLEAN };
const NAME_AND_PORT = { name: STRING, port: INT_OR_STRING };

function httpBackend(more?: Fields): Schema {
  const healthCheck = object({
    ...each(STRING, 'scheme mode method hostname path'),
    ...each(INTEGER, 'port status'),
    ...each(INT_OR_STRING, 'interval unhealthyInterval timeout'),
    followRedirects: BOOLEAN,
    headers: STRING_MAP,
  });
  return object(
    {
      ...BACKEND,
      kind: oneOf('Service', 'TraefikService'),
      port: INT_OR_STRING,
      ...each(STRING, 'scheme serversTransport'),
      strategy: oneOf('wrr', 'p2c', 'hrw', 'leasttime', 'RoundRobin'),
      sticky: STICKY,
      middlewares: arrayOf(REFERENCE),
      passHostHeader: BOOLEAN,
      responseForwarding: object({ flushInterval: STRING }),
      healthCheck,
      passiveHealthCheck: object({ failureWindow: INT_OR_STRING, maxFailedAttempts: INTEGER }),
      ...more,
    },
    { name: STRING },
  );
}

function router(route: Schema, more?: Fields): Schema {
  return object({ entryPoints: STRINGS, ingressClassName: STRING, ...more }, { routes: arrayOf(route) });
}

const ROUTER_TLS = {
  secretName: STRING,
  certResolver: STRING,
  domains: arrayOf(DOMAIN),
  options: REFERENCE,
  store: REFERENCE,
};
const RULE = { priority: PRIORITY, middlewares: arrayOf(REFERENCE) };

function ingressRoute(): Schema {
  const observability = object({
    ...each(BOOLEAN, 'accessLogs metrics tracing'),
    traceVerbosity: { default: 'minimal', ...oneOf('minimal', 'detailed') },
  });
  const route = object(
    { ...RULE, kind: oneOf('Rule'), syntax: STRING, services: arrayOf(httpBackend()), observability },
    { match: STRING },
  );
  return router(route, { parentRefs: arrayOf(REFERENCE), tls: object(ROUTER_TLS) });
}

function ingressRouteTcp(): Schema {
  const backend = object(
    { ...BACKEND, tls: BOOLEAN, serversTransport: STRING, terminationDelay: INTEGER, proxyProtocol: PROXY_PROTOCOL },
    NAME_AND_PORT,
  );
  const route = object({ ...RULE, syntax: oneOf('v3', 'v2'), services: arrayOf(backend) }, { match: STRING });
  return router(route, { tls: object({ ...ROUTER_TLS, passthrough: BOOLEAN }) });
}

function ingressRouteUdp(): Schema {
  return router(object({ services: arrayOf(object(BACKEND, NAME_AND_PORT)) }));
}

const IP_STRATEGY = object({ depth: atLeast(0), excludedIPs: STRINGS, ipv6Subnet: INTEGER });
const CLIENT_TLS = { caSecret: STRING, certSecret: STRING, insecureSkipVerify: BOOLEAN };

/** The middlewares that decide who gets in. */
function guards(): Fields {
  const password = object({ ...each(STRING, 'secret realm headerField'), removeHeader: BOOLEAN });
  const addresses = { sourceRange: STRINGS, ipStrategy: IP_STRATEGY };
  return {
    ...each(password, 'basicAuth digestAuth'),
    ipAllowList: object({ ...addresses, rejectStatusCode: INTEGER }),
    ipWhiteList: object(addresses),
    forwardAuth: object({
      ...each(STRING, 'address authSigninURL authResponseHeadersRegex headerField'),
      ...each(STRINGS, 'authRequestHeaders authResponseHeaders addAuthCookiesToResponse'),
      ...each(BOOLEAN, 'trustForwardHeader forwardBody preserveLocationHeader preserveRequestMethod'),
      ...each(INT64, 'maxBodySize maxResponseBodySize'),
      tls: object({ ...CLIENT_TLS, caOptional: BOOLEAN }),
    }),
    encodedCharacters: object(
      each(
        BOOLEAN,
        `allowEncodedSlash allowEncodedBackSlash allowEncodedNullCharacter allowEncodedSemicolon allowEncodedPercent
         allowEncodedQuestionMark allowEncodedHash`,
      ),
    ),
  };
}

/** Those that limit the load, or deal with a backend's failure. */
function limits(): Fields {
  const sourceCriterion = object({ ipStrategy: IP_STRATEGY, requestHeaderName: STRING, requestHost: BOOLEAN });
  const redis = object({
    endpoints: STRINGS,
    secret: STRING,
    tls: object(CLIENT_TLS),
    ...each(INTEGER, 'db poolSize minIdleConns maxActiveConns'),
    ...each(DURATION, 'dialTimeout readTimeout writeTimeout'),
  });
  return {
    rateLimit: object({ average: COUNT, burst: COUNT, period: INT_OR_STRING, sourceCriterion, redis }),
    inFlightReq: object({ amount: COUNT, sourceCriterion }),
    buffering: object({
      ...each(INT64, 'maxRequestBodyBytes memRequestBodyBytes maxResponseBodyBytes memResponseBodyBytes'),
      retryExpression: STRING,
    }),
    circuitBreaker: object({
      expression: STRING,
      ...each(DURATION, 'checkPeriod recoveryDuration'),
      fallbackDuration: INT_OR_STRING,
      responseCode: between(100, 599),
    }),
    retry: object({
      attempts: atLeast(0),
      status: STATUS_RANGES,
      maxRequestBodyBytes: atLeast(-1, INT64),
      ...each(DURATION, 'initialInterval timeout'),
      ...each(BOOLEAN, 'disableRetryOnNetworkError retryNonIdempotentMethod'),
    }),
    errors: object({
      status: STATUS_RANGES,
      statusRewrites: mapOf(INTEGER),
      service: httpBackend(),
      query: STRING,
      errorRequestHeaders: STRINGS,
    }),
  };
}

/** Those that change where a request goes. */
function paths(): Fields {
  const replace = each(STRING, 'regex replacement');
  return {
    addPrefix: object({ prefix: withRule(STRING, "self.startsWith('/')", 'a prefix begins with a slash') }),
    stripPrefix: object({ prefixes: STRINGS, forceSlash: BOOLEAN }),
    stripPrefixRegex: object({ regex: STRINGS }),
    replacePath: object({ path: STRING }),
    replacePathRegex: object(replace),
    redirectRegex: object({ ...replace, permanent: BOOLEAN }),
    redirectScheme: object({ scheme: STRING, port: STRING, permanent: BOOLEAN }),
  };
}

/** Those that change headers or bodies. */
function contents(): Fields {
  const nameParts = each(BOOLEAN, 'commonName serialNumber organization locality province country domainComponent');
  const info = object({
    ...each(BOOLEAN, 'notBefore notAfter sans serialNumber'),
    issuer: object(nameParts),
    subject: object({ ...nameParts, organizationalUnit: BOOLEAN }),
  });
  return {
    headers: object({
      ...each(STRING_MAP, 'customRequestHeaders customResponseHeaders sslProxyHeaders'),
      ...each(
        STRINGS,
        `allowedHosts hostsProxyHeaders accessControlAllowOriginList accessControlAllowOriginListRegex
         accessControlAllowMethods accessControlAllowHeaders accessControlExposeHeaders`,
      ),
      ...each(
        BOOLEAN,
        `accessControlAllowCredentials addVaryHeader stsIncludeSubdomains stsPreload forceSTSHeader frameDeny
         contentTypeNosniff browserXssFilter isDevelopment sslRedirect sslTemporaryRedirect sslForceHost`,
      ),
      ...each(
        STRING,
        `contentSecurityPolicy contentSecurityPolicyReportOnly referrerPolicy permissionsPolicy featurePolicy
         customFrameOptionsValue customBrowserXSSValue publicKey sslHost`,
      ),
      accessControlMaxAge: INT64,
      stsSeconds: COUNT,
    }),
    passTLSClientCert: object({ pem: BOOLEAN, info }),
    compress: object({
      ...each(STRINGS, 'encodings includedContentTypes excludedContentTypes'),
      defaultEncoding: STRING,
      minResponseBodyBytes: atLeast(0),
    }),
    contentType: object({ autoDetect: BOOLEAN }),
    grpcWeb: object({ allowOrigins: STRINGS }),
  };
}

function middleware(): Schema {
  const chain = object({ middlewares: arrayOf(REFERENCE) });
  return object({ ...guards(), ...limits(), ...paths(), ...contents(), chain, plugin: mapOf(ANYTHING) });
}

function middlewareTcp(): Schema {
  return object({
    ...each(object({ sourceRange: STRINGS }), 'ipAllowList ipWhiteList'),
    inFlightConn: object({ amount: COUNT }),
  });
}

function backendTls(): Fields {
  const authority = withRule(
    object(each(STRING, 'secret configMap')),
    '!has(self.secret) || !has(self.configMap)',
    'give a secret or a configMap, not both',
  );
  return {
    ...each(STRING, 'serverName peerCertURI'),
    ...each(STRINGS, 'certificatesSecrets rootCAsSecrets'),
    rootCAs: arrayOf(authority),
    insecureSkipVerify: BOOLEAN,
    spiffe: object({ ids: STRINGS, trustDomain: STRING }),
  };
}

const TLS_VERSIONS = { minVersion: STRING, maxVersion: STRING, cipherSuites: STRINGS };

function serversTransport(): Schema {
  return object({
    ...backendTls(),
    ...TLS_VERSIONS,
    disableHTTP2: BOOLEAN,
    maxIdleConnsPerHost: atLeast(-1),
    forwardingTimeouts: object(
      each(DURATION, 'dialTimeout responseHeaderTimeout idleConnTimeout readIdleTimeout pingTimeout'),
    ),
  });
}

function serversTransportTcp(): Schema {
  return object({
    ...each(DURATION, 'dialTimeout dialKeepAlive terminationDelay'),
    proxyProtocol: PROXY_PROTOCOL,
    tls: object(backendTls()),
  });
}

function tlsOption(): Schema {
  const clientAuthType = oneOf(
    'NoClientCert',
    'RequestClientCert',
    'RequireAnyClientCert',
    'VerifyClientCertIfGiven',
    'RequireAndVerifyClientCert',
  );
  return object({
    ...TLS_VERSIONS,
    ...each(STRINGS, 'curvePreferences alpnProtocols'),
    ...each(BOOLEAN, 'sniStrict disableSessionTickets preferServerCipherSuites'),
    clientAuth: object({ secretNames: STRINGS, clientAuthType }),
  });
}

function tlsStore(): Schema {
  const certificate = object({}, { secretName: STRING });
  return object({
    certificates: arrayOf(certificate),
    defaultCertificate: certificate,
    defaultGeneratedCert: object({ resolver: STRING, domain: DOMAIN }),
  });
}

function traefikService(): Schema {
  const backend = httpBackend();
  const services = arrayOf(backend);
  const mirrors = arrayOf(httpBackend({ percent: INTEGER }));
  const errors = object({ status: STRINGS, maxRequestBodyBytes: INT64 });
  return object({
    weighted: object({ services, sticky: STICKY }),
    highestRandomWeight: object({ services }),
    mirroring: httpBackend({ mirrors, mirrorBody: BOOLEAN, maxBodySize: INT64 }),
    failover: object({}, { service: backend, fallback: backend, errors }),
  });
}

/** What builds the schema of each kind's `spec`. */
export const SPECS: Readonly<Record<string, () => Schema>> = {
  IngressRoute: ingressRoute,
  IngressRouteTCP: ingressRouteTcp,
  IngressRouteUDP: ingressRouteUdp,
  Middleware: middleware,
  MiddlewareTCP: middlewareTcp,
  ServersTransport: serversTransport,
  ServersTransportTCP: serversTransportTcp,
  TLSOption: tlsOption,
  TLSStore: tlsStore,
  TraefikService: traefikService,
};
