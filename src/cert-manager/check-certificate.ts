import { Construct } from 'constructs';
import { isIP } from 'node:net';
import { PropChecker } from '../common/prop-checker';
import { secondsOf } from '../common/seconds';
import { matching, oneOf } from '../common/syntax';
import { DNS_LABEL, HOST, Syntax } from '../manifest/syntax';
import { CertificateOptions } from './certificate-options';

const USAGE = oneOf(
  'signing',
  'digital signature',
  'content commitment',
  'key encipherment',
  'key agreement',
  'data encipherment',
  'cert sign',
  'crl sign',
  'encipher only',
  'decipher only',
  'any',
  'server auth',
  'client auth',
  'code signing',
  'email protection',
  's/mime',
  'ipsec end system',
  'ipsec tunnel',
  'ipsec user',
  'timestamping',
  'ocsp signing',
  'microsoft sgc',
  'netscape sgc',
);

const IP_ADDRESS: Syntax = {
  expected: 'an IPv4 or IPv6 address with no prefix length or zone',
  accepts: (value) => isIP(value) !== 0 && !value.includes('%'),
};
const URI = matching(/^[a-z][-a-z0-9+.]*:\S+$/i, 'a URI with a scheme, such as spiffe://example.com/shop');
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

/** Reports what cert-manager's webhook would refuse, and what it would accept and never issue. */
export function checkCertificate(certificate: Construct, props: CertificateOptions): void {
  const check = new PropChecker(certificate);
  check.name('secretName', props.secretName);
  check.name('name', props.name);
  check.name('namespace', props.namespace, DNS_LABEL);
  checkNames(check, props);
  checkKey(check, props);
  checkLifetime(check, props);
  checkSecretTemplate(check, props);
}

function checkNames(
  check: PropChecker,
  { commonName, dnsNames = [], ipAddresses = [], uris = [], emailAddresses = [] }: CertificateOptions,
): void {
  if (!commonName && [dnsNames, ipAddresses, uris, emailAddresses].every((names) => names.length === 0)) {
    check.refuse(
      'invalid-certificate',
      'the certificate names nothing',
      'set dnsNames, commonName, ipAddresses, uris or emailAddresses',
    );
  }
  check.syntax('invalid-certificate', 'commonName', commonName, COMMON_NAME);
  check.each('invalid-host', 'dnsNames', dnsNames, HOST);
  check.each('invalid-certificate', 'ipAddresses', ipAddresses, IP_ADDRESS);
  check.each('invalid-certificate', 'uris', uris, URI);
  check.each('invalid-certificate', 'emailAddresses', emailAddresses, MAILBOX);
}

function checkKey(check: PropChecker, { keyAlgorithm, keySize, usages = [] }: CertificateOptions): void {
  const algorithm: string = keyAlgorithm ?? 'RSA';
  const refuseSize = (fix: string): void =>
    check.refuse('invalid-certificate', `keySize is ${keySize} for an ${algorithm} key`, fix);
  check.each('invalid-certificate', 'usages', usages, USAGE);
  if (keySize === undefined) return;
  if (algorithm === 'RSA' && !(Number.isInteger(keySize) && keySize >= 2048 && keySize <= 8192))
    refuseSize('use 2048 to 8192, or set keyAlgorithm');
  if (algorithm === 'ECDSA' && ![256, 384, 521].includes(keySize)) refuseSize('use 256, 384 or 521');
  if (algorithm === 'Ed25519') refuseSize('leave keySize out');
}

function checkLifetime(check: PropChecker, props: CertificateOptions): void {
  const duration = props.duration ? Math.round(secondsOf(props.duration)) : DEFAULT_DURATION;
  const renewBefore = props.renewBefore && Math.round(secondsOf(props.renewBefore));
  if (duration < HOUR) check.refuse('invalid-certificate', `duration is ${duration} seconds`, 'use one hour or more');
  if (renewBefore === undefined) return;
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

function checkSecretTemplate(check: PropChecker, { secretLabels, secretAnnotations }: CertificateOptions): void {
  check.labels('secretLabels', secretLabels);
  check.annotations('secretAnnotations', secretAnnotations);
  for (const key of Object.keys(secretAnnotations ?? {})) {
    if (!key.startsWith('cert-manager.io/') || key === 'cert-manager.io/allow-direct-injection') continue;
    const cause = `secretAnnotations sets ${key}, which cert-manager keeps for itself`;
    check.refuse('invalid-certificate', cause, 'remove it');
  }
}
