// What the name of a field, a variable or a flag says about its value.
import { memoize } from '../manifest/json';

/**
 * - `credential`: the value is one, and so is all that it holds.
 * - `either`: a credential, or else the name of the Secret or of the key that has one.
 * - `key`: a credential if it looks random, and else the key of a map or a label.
 * - `suspect`: a credential if it looks like a password, and else a reference or a setting.
 * - `group`: its text is a list of names, but the entries of its map are credentials.
 * - `plain`: it names or describes something, even among credentials.
 */
export type Role = 'credential' | 'either' | 'key' | 'suspect' | 'group' | 'plain';

const anyOf = (words: string): string => `(?:${words.split(/\s+/).join('|')})`;

/** These end a name even with no sign between the words, as in `PGPASSWORD`. */
const ENDINGS = anyOf('passwords? passwd passphrase apikey accesskey privatekey token');
const WORDS = anyOf(
  'pass (?:db|sql|admin|root|smtp|mail)pass pwd pw psk salt pepper authorization requirepass masterauth dockerconfigjson',
);
const KEY_KINDS = anyOf(`api access private encryption encrypt signing master license licence client app application
  account shared preshared session admin auth hmac jwt cookie crypto routing service integration unseal root deploy ssh
  tsig write subscription`);
const SECRET_KINDS = anyOf(`client jwt app api webhook session cookie shared signing hmac consumer oauth oauth2 oidc key
  encryption`);
/** How it is written, and whose it is. */
const ENCODED = `(?: ${anyOf(`value data hash base base64 b64 hex pem json plain string \\d+
  prod production staging dev test ro rw admin root old new primary secondary`)})*$`;

const CREDENTIAL = new RegExp(
  `(?:${ENDINGS}|\\b${WORDS}|\\b${KEY_KINDS} keys?|\\b${SECRET_KINDS} ?secret|\\berlang cookie|\\bsecret key(?= \\w))${ENCODED}`,
);
const EITHER = new RegExp(`(?:secret|\\bsecret ?(?:key|id)|\\bcredentials?|\\bcreds)${ENCODED}`);
const GROUP = /\b(?:secrets|tokens|string data|secret (?:env|envs|vars|values|files|contents))$/;
/** Such as `existingSecret`, `tlsSecret` and `proxy_pass`. */
const REFERS = new RegExp(
  '^existing |' +
    `\\b${anyOf('existing pull tls ssl ca cert certs certificate credentials config external from')} secrets?(?: key)?$|` +
    `\\bauth secret$|\\b${anyOf('proxy fastcgi uwsgi grpc scgi')} pass$|\\b${anyOf('max min num service\\x20account')} tokens?$`,
);
/** Some programs mean the credential itself by these. */
const MOSTLY_REFERS = /\b(?:auth secret|token|password|pass|secret key)$/;
const PLAIN = new RegExp(
  `\\b${anyOf(`names? namespaces? refs? kind type path file dir mode enabled create optional annotations labels
    selector items from version id url host port user username length ttl provider source property policy algorithm size encoding
    public.keys?`)}$`,
);

function wordsOf(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, '$1$3 $2')
    .replace(/[^A-Za-z\d]+/g, ' ')
    .trim()
    .toLowerCase();
}

const roles = memoize((name: string): Role | undefined => {
  const words = wordsOf(name);
  if (REFERS.test(words)) return MOSTLY_REFERS.test(words) ? 'suspect' : 'plain';
  if (CREDENTIAL.test(words)) return 'credential';
  if (EITHER.test(words)) return 'either';
  if (GROUP.test(words)) return 'group';
  if (PLAIN.test(words)) return 'plain';
  if (/\bkeys?$/.test(words)) return 'key';
  return /\b(?:password|passwd|token|secret)\b|\bauth$/.test(words) ? 'suspect' : undefined;
});

/** The end of a name counts most: `passwordFile` is a file. */
export function roleOf(name: string): Role | undefined {
  return roles(name.slice(-100));
}

const NO_VALUE = /^(?:|true|false|null|none|nil|yes|no|on|off|enabled|disabled|~|\{\}|\[\]|\*+|\(hidden\))$/i;
/** A variable, a template, or a placeholder that a tool fills in. */
const STANDS_IN =
  /^(?:\$[A-Z_][A-Z\d_]*|\$[a-z]+[.:-][A-Za-z.:-]+|\$\w*\{[^{}]*\}|\$\([^()]*\)|\$?\{\{.*\}\}|<[^<>]*>|%\w)$/;
const LOCATION = /^(?:(?:\/[a-z.][a-z\d._-]*){2,}|https?:\/\/[^@?]*)$/;

/** Whether a value that has a credential's name can be one. */
export function mayBeCredential(value: string): boolean {
  const trimmed = value.trim();
  return !NO_VALUE.test(trimmed) && !STANDS_IN.test(trimmed) && !LOCATION.test(trimmed);
}

const LOOKS_LIKE_NAME = /^[a-z\d]+(?:[-.][a-z\d]+)*$/;
const LONG_WORD = /^[\w+/=:-]{16,}$/;
/** Names have their digits at the end of a word. */
const MIXED = /\d[A-Za-z]{1,20}\d/;

/** `user:password`, or one word with digits among its letters. */
function looksLikePassword(value: string): boolean {
  if (!/^\S{8,}$/.test(value) || !mayBeCredential(value) || value.includes('://')) return false;
  if (/^[a-z\d]+(?:[-./][a-z\d]+)+$/.test(value) || /^[A-Z\d]+(?:_[A-Z\d]+)+$/.test(value))
    return /^\w+\/\w*\d\w*$/.test(value);
  return /^\w+:\S{4,}$/.test(value) || (/[A-Za-z]{2}/.test(value) && /\d/.test(value));
}

/** Whether an object, or a key of a Secret, has this name. */
export type IsKnownName = (name: string) => boolean;

/** Whether a value is a credential, going by the role of its name. */
export function isCredential(role: Role | undefined, value: string, isKnownName: IsKnownName): boolean {
  if (role === 'key') return LONG_WORD.test(value) && MIXED.test(value);
  if (role === 'suspect') return looksLikePassword(value);
  if (role === 'either') return mayBeCredential(value) && !(LOOKS_LIKE_NAME.test(value) && isKnownName(value));
  return role === 'credential' && mayBeCredential(value);
}
