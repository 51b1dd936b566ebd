export const CERT_MANAGER = [
  'invalid-certificate',
  'invalid-injection-target',
  'invalid-issuer',
  'invalid-solver',
  'issuer-namespace',
  'issuer-without-credentials',
  'misspelt-issuer',
  'no-matching-solver',
  'not-cert-manager',
  'shared-certificate-secret',
  'unsupported-prop',
  'untested-version',
] as const;
