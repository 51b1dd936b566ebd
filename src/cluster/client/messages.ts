const OPENINGS = [
  /^(error\b|Error\b|Warning:|Apply failed|The connection |resource mapping not found|[Uu]nable to )/,
  /^(The .*|\S+ "[^"]*") is invalid/,
];
const LOG_LINE = /^[EWI]\d{4} \d\d:/;
const CONFLICT_ADVICE = /^Please review the fields above[^]*?^See https:\S*$/gm;

/** A webhook or an API that does not answer, or a hiccup of the API server. */
const OUTAGE = new RegExp(
  [
    'failed calling webhook',
    'conversion webhook for .* failed',
    'certificate signed by unknown authority',
    'currently unable to handle the request',
    'etcdserver: (leader changed|request timed out|no leader)',
    'too many requests',
    'connection refused',
    'was refused - did you',
    'connection reset',
    'connection lost',
    'GOAWAY',
    'TLS handshake timeout',
    'i/o timeout',
    ': (unexpected )?EOF',
    'Error from server \\((Server)?Timeout\\)',
  ].join('|'),
);

/** What a controller, or an object that was just sent, will soon bring. */
const NOT_YET = new RegExp(
  [
    'no matches for kind',
    'could not find the requested resource',
    'error looking up service account',
    'status unknown for quota',
    'has been modified; please apply',
  ].join('|'),
);

/** Splits kubectl's standard error into one message per failure, and the server's warnings. */
export function messagesOf(stderr: string): { errors: string[]; warnings: string[] } {
  const messages: string[] = [];
  const preamble: string[] = [];
  for (const line of stderr.replace(CONFLICT_ADVICE, '').split(/\r?\n/)) {
    if (!line.trim() || LOG_LINE.test(line)) continue;
    if (OPENINGS.some((opening) => opening.test(line))) messages.push(line.replace(/^error: /, ''));
    else if (messages.length > 0 && !messages.at(-1)!.startsWith('Warning:'))
      messages[messages.length - 1] += `\n  ${line}`;
    else preamble.push(line);
  }
  const errors = messages.filter((message) => !message.startsWith('Warning:'));
  return {
    // What comes first is usually a login plugin's chatter, unless there is nothing else.
    errors: errors.length > 0 ? errors : [preamble.join('\n') || 'kubectl gave no reason'],
    warnings: messages
      .filter((message) => message.startsWith('Warning:'))
      .map((message) => message.replace(/^Warning: */, '')),
  };
}

/** A webhook that answered has decided, whatever words it used. */
export function isDenial(message: string): boolean {
  return message.includes('denied the request');
}

export function isOutage(message: string): boolean {
  return !isDenial(message) && OUTAGE.test(message);
}

/**
 * Whether it may pass without anyone's help.
 * @param lateNamespaces those that something other than `apply` is about to create
 */
export function isTransient(message: string, lateNamespaces: ReadonlySet<string> = new Set()): boolean {
  if (isDenial(message)) return false;
  const namespace = /namespaces "([^"]+)" not found/.exec(message)?.[1];
  return namespace ? lateNamespaces.has(namespace) : isOutage(message) || NOT_YET.test(message);
}

export function isConflict(message: string): boolean {
  return /Apply failed with \d+ conflict/.test(message);
}

/** The field managers that a conflict is with. */
export function conflictingManagers(message: string): string[] {
  return [...message.matchAll(/conflicts? with "([^"]+)"/g)].map(([, manager]) => manager);
}

export function isForbidden(message: string): boolean {
  return /\(Forbidden\)|is forbidden/.test(message);
}

const LONGEST_MESSAGE = 360;

/** The server quotes a whole pod template to say that it is immutable, and gives its reason last. */
export function shortenMessage(message: string): string {
  const brief = message.replace(/Invalid value: (?:[\w.]*[{[]|"[{[]).{60,}[}\]]"?: /g, '');
  if (brief.length <= LONGEST_MESSAGE) return brief;
  return `${brief.slice(0, LONGEST_MESSAGE - 125)} ... ${brief.slice(-120)}`;
}
