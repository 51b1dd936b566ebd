// Which controller reads which guards. Every other passes over them in silence.

interface Reader {
  /** As its dialect is called, where the library has one. */
  readonly name: string;
  /** Its annotations' keys. */
  readonly keys: RegExp;
  /** The `spec.controller` of its IngressClasses. */
  readonly controller: RegExp;
  /** The word by which its classes usually go. */
  readonly word: string;
}

const READERS: readonly Reader[] = [
  { name: 'traefik', keys: /^traefik\./, controller: /^traefik\.io\//, word: 'traefik' },
  { name: 'nginx', keys: /^nginx\.ingress\./, controller: /^(?!nginx\.org\/).*nginx/, word: 'nginx' },
  { name: 'f5-nginx', keys: /^nginx\.(org|com)\//, controller: /^nginx\.org\//, word: 'f5' },
  { name: 'aws-alb', keys: /^alb\./, controller: /\/alb$/, word: 'alb' },
  { name: 'haproxy', keys: /^haproxy\.org\//, controller: /^haproxy\.org\//, word: 'haproxy' },
];

/** Controllers that read none of those, by a word in their own name and in that of their usual class. */
const OTHERS = ['cilium', 'contour', 'gce', 'istio', 'kong', 'openshift', 'tailscale'];

export function readerOf(annotation: string): string | undefined {
  return READERS.find(({ keys }) => keys.test(annotation))?.name;
}

/** Whether the `spec.controller` of an IngressClass may be that of a reader. */
export function mayRead(controller: string, reader: string | undefined): boolean {
  const known = READERS.find((each) => each.controller.test(controller));
  if (known) return known.name === reader;
  // An installation of ingress-nginx can give itself any name.
  return reader === 'nginx' && !OTHERS.some((word) => controller.includes(word));
}

/** A guess, for a class whose IngressClass is not at hand: whether its name mentions only other controllers. */
export function suggestsAnother(className: string, reader: string): boolean {
  const mentioned = className
    .split(/[-.]/)
    .flatMap((word) => READERS.find((each) => each.word === word)?.name ?? (OTHERS.includes(word) ? word : []));
  return mentioned.length > 0 && !mentioned.includes(reader);
}
