// What cert-manager's webhook refuses in a Certificate, and what an ACME issuer would never sign.
import { isIP } from 'node:net';
import { termFor, Terms, ValueChecker } from '../../findings/value-checker';
import { list, record, text, Untyped } from '../../manifest/json';
import { Syntax } from '../../manifest/syntax';
import { solves } from '../../model/certificates';
import { CERT_MANAGER } from '../../model/ecosystems/cert-manager';

type Spec = Readonly<Record<string, Untyped>>;

const IP_ADDRESS: Syntax = {
  expected: 'an IPv4 or IPv6 address with no prefix length or zone',
  accepts: (value) => isIP(value) !== 0 && !value.includes('%'),
};
const COMMON_NAME: Syntax = {
  expected: 'at most 64 bytes, and dnsNames for hosts',
  accepts: (value) => Buffer.byteLength(value) <= 64,
};
/** Dot-separated words on both sides of the "@", as Go's mail parser wants them. */
const MAILBOX: Syntax = {
  expected: 'a bare e-mail address, such as ops@example.com',
  accepts: (value) =>
    /^[^@]+@[^@]+$/.test(value) && value.split(/[@.]/).every((word) => /^[^\s"(),:;<>[\\\]]+$/.test(word)),
};

const MINUTE = 60;
const HOUR = 60 * MINUTE;
const DEFAULT_DURATION = 90 * 24 * HOUR;

/** The wildcard among `names` that already stands for the host. A wildcard stands for one label. */
export function wildcardCovering(host: string, names: readonly string[]): string | undefined {
  const wildcard = host.replace(/^[^.]+\./, '*.');
  return wildcard !== host && names.includes(wildcard) ? wildcard : undefined;
}

const SECONDS: Readonly<Record<string, number>> = { ns: 1e-9, us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, m: MINUTE, h: HOUR };
const DURATION: Syntax = {
  expected: 'hours, minutes or seconds, such as 2160h for 90 days',
  accepts: (value) => /^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h))+)$/.test(value),
};

function secondsIn(duration: string): number {
  const parts = [...duration.matchAll(/([\d.]+)([a-zµ]+)/g)];
  const total = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * SECONDS[unit], 0);
  return duration.startsWith('-') ? -total : total;
}

function checkNames(check: ValueChecker, spec: Spec): void {
  const lists = ['dnsNames', 'ipAddresses', 'uris', 'emailAddresses', 'otherNames'];
  if (!spec.commonName && !spec.literalSubject && lists.every((field) => list(spec[field]).length === 0)) {
    check.refuse(
      'invalid-certificate',
      'the certificate names nothing',
      'set dnsNames, commonName, ipAddresses, uris or emailAddresses',
    );
  }
  check.syntax('invalid-certificate', 'commonName', spec.commonName ?? undefined, COMMON_NAME);
  check.each('invalid-certificate', 'ipAddresses', spec.ipAddresses, IP_ADDRESS);
  check.lenient.each('invalid-certificate', 'emailAddresses', spec.emailAddresses, MAILBOX);
}

function checkKey(check: ValueChecker, { algorithm, size }: Spec, terms: Terms): void {
  if (size === undefined || size === null) return;
  const [sizeTerm, algorithmTerm] = ['size', 'algorithm'].map((field) => termFor(`privateKey.${field}`, terms));
  // To cert-manager, zero is no size.
  const refuse = (by: ValueChecker, fix: string): void =>
    (size > 0 ? by : check.lenient).refuse(
      'invalid-certificate',
      `${sizeTerm} is ${size} for an ${algorithm ?? 'RSA'} key`,
      fix,
    );
  if ((algorithm ?? 'RSA') === 'RSA' && !(Number.isInteger(size) && size >= 2048 && size <= 8192))
    refuse(check, `use 2048 to 8192, or set ${algorithmTerm}`);
  if (algorithm === 'ECDSA' && ![256, 384, 521].includes(size)) refuse(check, 'use 256, 384 or 521');
}

function checkLifetime(check: ValueChecker, spec: Spec): void {
  const [duration = DEFAULT_DURATION, renewBefore] = ['duration', 'renewBefore'].map((field) => {
    const written: string | undefined = spec[field] ?? undefined;
    check.syntax('invalid-certificate', field, written, DURATION);
    // NaN breaks none of the limits below.
    return written === undefined ? undefined : DURATION.accepts(written) ? secondsIn(written) : NaN;
  });
  if (duration < HOUR) check.refuse('invalid-certificate', `duration is ${duration} seconds`, 'use one hour or more');
  if (renewBefore === undefined) return;
  if (spec.renewBeforePercentage != null)
    check.refuse('invalid-certificate', 'both renewBefore and renewBeforePercentage are set', 'keep one');
  if (renewBefore < 5 * MINUTE)
    check.refuse('invalid-certificate', `renewBefore is ${renewBefore} seconds`, 'use five minutes or more');
  if (renewBefore >= duration) {
    check.refuse(
      'invalid-certificate',
      `renewBefore is ${renewBefore / HOUR} hours, and the certificate lasts ${duration / HOUR}`,
      'make renewBefore shorter than duration',
    );
  }
}

function checkSecretTemplate(check: ValueChecker, { labels, annotations }: Spec, terms: Terms): void {
  const annotationsTerm = termFor('secretTemplate.annotations', terms);
  check.labels(termFor('secretTemplate.labels', terms), record(labels));
  check.annotations(annotationsTerm, record(annotations));
  for (const key of Object.keys(record(annotations))) {
    if (!key.startsWith('cert-manager.io/') || key === 'cert-manager.io/allow-direct-injection') continue;
    const cause = `${annotationsTerm} sets ${key}, which cert-manager keeps for itself`;
    check.refuse('invalid-certificate', cause, 'remove it');
  }
}

export function checkCertificateSpec(check: ValueChecker, spec: Spec, terms: Terms = {}): void {
  check.name('secretName', spec.secretName);
  checkNames(check, spec);
  checkKey(check, record(spec.privateKey), terms);
  checkLifetime(check, spec);
  checkSecretTemplate(check, record(spec.secretTemplate), terms);
}

export function checkIssuerRef(check: ValueChecker, { group, kind }: Spec): void {
  if ((group || CERT_MANAGER) !== CERT_MANAGER || ['', 'Issuer', 'ClusterIssuer'].includes(text(kind))) return;
  const cause = `issuerRef.kind is ${JSON.stringify(kind)}, which is no kind of ${CERT_MANAGER}`;
  check.refuse('invalid-issuer', cause, 'use Issuer or ClusterIssuer, or set issuerRef.group for an external issuer');
}

/** An ACME issuer, as far as it decides what can be signed. */
export interface AcmeSigner {
  readonly name: string;
  readonly solvers: readonly Untyped[];
  /** It is held to the rules of Let's Encrypt. */
  readonly isLetsEncrypt: boolean;
  /** Such as `a dns01 solver`, for a fix. */
  readonly dns01Example: string;
}

function checkSolved(check: ValueChecker, host: string, { name, solvers, dns01Example }: AcmeSigner): void {
  if (solvers.some((solver) => solves(solver, host))) return;
  if (host.startsWith('*.')) {
    check.refuse(
      'wildcard-needs-dns01',
      `${host} is a wildcard, and the issuer ${name} has no DNS-01 solver for it`,
      `give the issuer one, such as ${dns01Example}, or list the hosts one by one`,
    );
  } else {
    const cause = `no solver of the issuer ${name} answers for ${host}`;
    check.refuse('no-matching-solver', cause, 'add it to the dnsZones or dnsNames of one');
  }
}

export function checkAcmeOrder(check: ValueChecker, spec: Spec, signer: AcmeSigner): void {
  const dnsNames = list(spec.dnsNames);
  for (const host of dnsNames) {
    const wildcard = signer.isLetsEncrypt && wildcardCovering(host, dnsNames);
    const cause = `dnsNames has ${host} and ${wildcard}, which covers it, and Let's Encrypt refuses such an order`;
    if (wildcard) check.refuse('invalid-certificate', cause, `remove ${host}`);
    else checkSolved(check, host, signer);
  }
  if (spec.isCA || list(spec.uris).length > 0 || list(spec.emailAddresses).length > 0) {
    const cause = `the ACME issuer ${signer.name} cannot sign a CA, a URI or an e-mail address`;
    check.lenient.refuse('invalid-certificate', cause, 'use a CA issuer');
  }
  if (spec.commonName && ![...dnsNames, ...list(spec.ipAddresses)].includes(spec.commonName)) {
    check.refuse(
      'invalid-certificate',
      `commonName is ${JSON.stringify(spec.commonName)}, and an ACME server signs only names that it has validated`,
      'add it to dnsNames',
    );
  }
}
