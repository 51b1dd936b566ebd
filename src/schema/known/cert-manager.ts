// The fields of cert-manager 1.21's resources, exactly as strict as upstream has them. The API server drops a field
// that is not here, so each status is whole too. test/shared/crds.test.ts compares the two.
import {
  arrayOf,
  BASE64,
  BOOLEAN,
  each,
  Fields,
  INT32,
  INT64,
  INTEGER,
  keyedBy,
  mapOf,
  object,
  oneOf,
  Schema,
  STRING,
  STRINGS,
  TIME,
  withRule,
} from './words';
import { METADATA, SECRET_KEY, SERVICE_ACCOUNT, solverSchema } from './acme-solver';

interface Schemas {
  readonly spec: Schema;
  readonly status: Schema;
}

const NOT_EMPTY = { minLength: 1, ...STRING };
const ISSUER_REF = object({ kind: STRING, group: STRING }, { name: STRING });
const ACME_STATE = oneOf('valid', 'ready', 'pending', 'processing', 'invalid', 'expired', 'errored');
export const KEY_USAGES = [
  ...['signing', 'digital signature', 'content commitment', 'key encipherment', 'key agreement', 'data encipherment'],
  ...['cert sign', 'crl sign', 'encipher only', 'decipher only', 'any', 'server auth', 'client auth', 'code signing'],
  ...['email protection', 's/mime', 'ipsec end system', 'ipsec tunnel', 'ipsec user', 'timestamping', 'ocsp signing'],
  ...['microsoft sgc', 'netscape sgc'],
];
const USAGES = arrayOf(oneOf(...KEY_USAGES));

function conditions(more?: Fields): Schema {
  const details = { reason: STRING, message: STRING, lastTransitionTime: TIME, ...more };
  return keyedBy('type', object(details, { type: STRING, status: oneOf('True', 'False', 'Unknown') }));
}

/** What a certificate says of its holder. */
function identity(): Fields {
  const names = object(each(STRINGS, 'dnsDomains ipRanges emailAddresses uriDomains'));
  return {
    ...each(STRING, 'commonName literalSubject'),
    ...each(STRINGS, 'dnsNames ipAddresses uris emailAddresses'),
    otherNames: arrayOf(object(each(STRING, 'oid utf8Value'))),
    subject: object({
      ...each(STRINGS, 'organizations organizationalUnits streetAddresses postalCodes localities provinces countries'),
      serialNumber: STRING,
    }),
    nameConstraints: object({ critical: BOOLEAN, permitted: names, excluded: names }),
  };
}

function renewal(): Fields {
  const windowDuration = { pattern: String.raw`^([0-9]+(\.[0-9]+)?(s|m|h))+$`, ...STRING };
  const windows = arrayOf(object({ timezone: NOT_EMPTY }, { cron: NOT_EMPTY, windowDuration }));
  return {
    ...each(STRING, 'duration renewBefore'),
    ...each(INT32, 'renewBeforePercentage revisionHistoryLimit'),
    renewal: object({ policy: oneOf('RenewBefore', 'Disabled'), windows }),
  };
}

export function certificate(): Schemas {
  const keystore = (more: Fields): Schema =>
    object({ password: STRING, passwordSecretRef: SECRET_KEY, ...more }, { create: BOOLEAN });
  const hashes = ['SHA256', 'SHA384', 'SHA512'];
  const spec = object(
    {
      ...identity(),
      ...renewal(),
      ...each(BOOLEAN, 'isCA encodeUsagesInRequest'),
      usages: USAGES,
      privateKey: object({
        algorithm: oneOf('RSA', 'ECDSA', 'Ed25519'),
        size: INTEGER,
        encoding: oneOf('PKCS1', 'PKCS8'),
        rotationPolicy: oneOf('Never', 'Always'),
      }),
      signatureAlgorithm: oneOf(...hashes.flatMap((hash) => [`${hash}WithRSA`, `ECDSAWith${hash}`]), 'PureEd25519'),
      secretTemplate: METADATA,
      additionalOutputFormats: arrayOf(object({}, { type: oneOf('DER', 'CombinedPEM') })),
      keystores: object({
        jks: keystore({ alias: STRING }),
        pkcs12: keystore({ profile: oneOf('LegacyRC2', 'LegacyDES', 'Modern2023', 'Modern2026') }),
      }),
    },
    { secretName: STRING, issuerRef: ISSUER_REF },
  );
  const ari = object({
    ...each(STRING, 'explanationURL lastError'),
    ...each(TIME, 'lastChecked nextCheck'),
    suggestedWindow: object({}, each(TIME, 'start end')),
  });
  const status = object({
    conditions: conditions({ observedGeneration: INT64 }),
    ...each(TIME, 'notBefore notAfter renewalTime lastFailureTime'),
    ...each(INTEGER, 'revision failedIssuanceAttempts'),
    nextPrivateKeySecretName: STRING,
    acme: object({ ari }),
  });
  return { spec, status };
}

const REQUEST = { request: BASE64, issuerRef: ISSUER_REF };

export function certificateRequest(): Schemas {
  const requester = { username: STRING, uid: STRING, groups: STRINGS, extra: mapOf(STRINGS) };
  return {
    spec: object({ ...requester, duration: STRING, isCA: BOOLEAN, usages: USAGES }, REQUEST),
    status: object({ conditions: conditions(), certificate: BASE64, ca: BASE64, failureTime: TIME }),
  };
}

function acmeIssuer(): Schema {
  return object(
    {
      ...each(STRING, 'email profile'),
      ...each(BOOLEAN, 'skipTLSVerify disableAccountKeyGeneration enableDurationFeature'),
      caBundle: BASE64,
      preferredChain: { maxLength: 64, ...STRING },
      externalAccountBinding: object(
        { keyAlgorithm: oneOf('HS256', 'HS384', 'HS512') },
        { keyID: STRING, keySecretRef: SECRET_KEY },
      ),
      solvers: arrayOf(solverSchema()),
    },
    { server: STRING, privateKeySecretRef: SECRET_KEY },
  );
}

const TRUST = { caBundle: BASE64, caBundleSecretRef: SECRET_KEY };

function vaultIssuer(): Schema {
  const login = { mountPath: STRING, serviceAccountRef: SERVICE_ACCOUNT };
  const auth = object({
    tokenSecretRef: SECRET_KEY,
    appRole: object({}, { path: STRING, roleId: STRING, secretRef: SECRET_KEY }),
    clientCertificate: object(each(STRING, 'mountPath name secretName')),
    kubernetes: object({ ...login, secretRef: SECRET_KEY }, { role: STRING }),
    aws: object({ ...login, ...each(STRING, 'region iamRoleArn vaultHeaderValue') }, { role: NOT_EMPTY }),
  });
  return object(
    {
      ...TRUST,
      ...each(STRING, 'namespace serverName'),
      ...each(SECRET_KEY, 'clientCertSecretRef clientKeySecretRef'),
    },
    { server: STRING, path: STRING, auth },
  );
}

function venafiIssuer(): Schema {
  const credentialsRef = object({}, { name: STRING });
  const platforms = {
    tpp: object(TRUST, { url: STRING, credentialsRef }),
    cloud: object({ url: STRING }, { apiTokenSecretRef: SECRET_KEY }),
    ngts: object(each(STRING, 'url tokenEndpoint'), { tsgID: STRING, credentialsRef }),
  };
  const chosen = Object.keys(platforms).map((name) => `(has(self.${name}) ? 1 : 0)`);
  return withRule(object(platforms, { zone: STRING }), `${chosen.join(' + ')} == 1`, 'set one of tpp, cloud and ngts');
}

export function issuer(): Schemas {
  return {
    spec: object({
      acme: acmeIssuer(),
      ca: object(each(STRINGS, 'crlDistributionPoints ocspServers issuingCertificateURLs'), { secretName: STRING }),
      selfSigned: object({ crlDistributionPoints: STRINGS }),
      vault: vaultIssuer(),
      venafi: venafiIssuer(),
    }),
    status: object({
      conditions: conditions({ observedGeneration: INT64 }),
      acme: object(each(STRING, 'uri lastRegisteredEmail lastPrivateKeyHash')),
    }),
  };
}

export function order(): Schemas {
  const challenges = arrayOf(object({}, each(STRING, 'type url token')));
  const authorization = object(
    { identifier: STRING, wildcard: BOOLEAN, initialState: ACME_STATE, challenges },
    { url: STRING },
  );
  return {
    spec: object(
      { ...each(STRING, 'commonName duration profile replaces'), ...each(STRINGS, 'dnsNames ipAddresses') },
      REQUEST,
    ),
    status: object({
      state: ACME_STATE,
      ...each(STRING, 'reason url finalizeURL'),
      authorizations: arrayOf(authorization),
      certificate: BASE64,
      failureTime: TIME,
    }),
  };
}

export function challenge(): Schemas {
  return {
    spec: object(
      { wildcard: BOOLEAN },
      {
        ...each(STRING, 'dnsName url authorizationURL token key'),
        type: oneOf('HTTP-01', 'DNS-01'),
        issuerRef: ISSUER_REF,
        solver: solverSchema(),
      },
    ),
    status: object({ state: ACME_STATE, reason: STRING, ...each(BOOLEAN, 'processing presented'), presentedAt: TIME }),
  };
}
