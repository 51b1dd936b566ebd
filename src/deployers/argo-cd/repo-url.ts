const SCP_LIKE = /^[^/:]*@[^@]+$/;
/**
 * What Go's `net/url` leaves alone in a path. One other character makes it escape the whole path anew, `*` included.
 */
const VALID_PATH = /^[-\w.~!$&'()*+,;=:@[\]/%]*$/;

/** A URL, or a project's pattern for URLs, as Argo CD compares it. Empty where Argo CD cannot parse it. */
export function normalizeRepoUrl(url: string): string {
  let normal = url.trim().toLowerCase();
  if (SCP_LIKE.test(normal)) normal = `ssh://${normal.replace(':', '/')}`;
  const [, scheme = '', authority = '', path, query = ''] =
    /^(?:([a-z][a-z0-9+.-]*:\/\/)([^/?#]*))?([^?#]*)([^]*)$/.exec(normal.replace(/\.git$/, ''))!;
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  if (/[{}|\\^`\s]/.test(authority) || (!host.startsWith('[') && /:(?!\d*$)/.test(host))) return '';
  if (!scheme && /^[^/]*:/.test(path)) return /^[a-z][a-z0-9+.-]*:/.test(path) ? path + query : '';
  const escape = (char: string): string => Buffer.from(char).toString('hex').toUpperCase().replace(/../g, '%$&');
  const escaped = VALID_PATH.test(path) ? path : path.replace(/[^-\w.~$&+,/:;=@%]/gu, escape);
  const user = authority.slice(0, authority.length - host.length).replace(/[!'()*]/g, escape);
  return `${scheme === 'ssh://' ? '' : scheme}${user}${host}${escaped}${query}`;
}
