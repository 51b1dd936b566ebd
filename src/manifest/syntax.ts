/** One of Kubernetes' rules for a string. */
export interface Syntax {
  /** Completes "use ...". */
  readonly expected: string;
  accepts(value: string): boolean;
}

function pattern(regex: RegExp, maxLength: number, expected: string): Syntax {
  return { expected, accepts: (value) => typeof value === 'string' && value.length <= maxLength && regex.test(value) };
}

export const DNS_LABEL = pattern(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  63,
  'at most 63 lower-case letters, digits and "-", starting and ending with a letter or digit',
);

export const SERVICE_NAME = pattern(
  /^[a-z]([-a-z0-9]*[a-z0-9])?$/,
  63,
  'at most 63 lower-case letters, digits and "-", starting with a letter and ending with a letter or digit',
);

export const DNS_SUBDOMAIN = pattern(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  253,
  'at most 253 lower-case letters, digits, "-" and ".", each part starting and ending with a letter or digit',
);

/** All that the API server asks of any name. RBAC asks no more, which is how `system:node` can exist. */
export const PATH_SEGMENT: Syntax = {
  expected: 'a name without "/" or "%"',
  accepts: (name) => !/^\.{0,2}$|[/%]/.test(name),
};

export const HOST: Syntax = {
  expected:
    'a lower-case DNS name such as shop.example.com or *.example.com, with no scheme, port, trailing dot or IP address',
  accepts: (value) =>
    typeof value === 'string' &&
    DNS_SUBDOMAIN.accepts(value.replace(/^\*\./, '')) &&
    value.split('.').every((part) => part.length <= 63) &&
    !/^\d+(\.\d+){3}$/.test(value),
};

export const URL_PATH: Syntax = {
  expected: 'a path that starts with "/" and has no "//", "/./", "/../", "%2f" or white space',
  accepts: (value) => typeof value === 'string' && value.startsWith('/') && !/\/\/|\/\.\.?(\/|$)|%2f|\s/i.test(value),
};

export const PORT_NAME = pattern(
  /^(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/,
  15,
  'at most 15 lower-case letters, digits and "-", with at least one letter',
);

export const LABEL_VALUE = pattern(
  /^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$/,
  63,
  'at most 63 letters, digits, "-", "_" and ".", starting and ending with a letter or digit',
);

/** The key of a label, an annotation or a taint. */
export const QUALIFIED_NAME: Syntax = {
  expected: `an optional DNS name and "/", then ${LABEL_VALUE.expected}`,
  accepts: (value) => {
    if (typeof value !== 'string') return false;
    const slash = value.indexOf('/');
    const name = value.slice(slash + 1);
    return name !== '' && LABEL_VALUE.accepts(name) && (slash < 0 || DNS_SUBDOMAIN.accepts(value.slice(0, slash)));
  },
};

/** The key of a Secret's or a ConfigMap's entry. */
export const DATA_KEY = pattern(/^[-._a-zA-Z0-9]+$/, 253, 'letters, digits, "-", "_" and "."');

export const QUANTITY = pattern(
  /^\+?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/,
  64,
  'a Kubernetes quantity such as 100m, 128Mi or 1Gi',
);

export const EMAIL = pattern(/^[^\s@,]+@[^\s@,]+\.[^\s@,]+$/, 254, 'one e-mail address, such as ops@example.com');

export function isPort(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 1 && (value as number) <= 65535;
}
