import { PropChecker } from '../common/prop-checker';
import { normalizeRepoUrl } from '../deployers/argo-cd/repo-url';

/** Argo CD names a chart's OCI registry without a scheme. A URL with credentials keeps it, and is refused by it. */
export function withoutOciScheme(url: string): string {
  return url.replace(/^oci:\/\/(?![^/]*@)/, '');
}

/** A host and a path alone, which can name a registry of charts and no Git repository. */
export function isBareAddress(url: string): boolean {
  return /^[\w-]+(\.[\w-]+)+(:\d+)?(\/|$)/.test(url);
}

/** The clone URLs of Azure DevOps and Bitbucket give as the user the owner, whom the path names anyway. */
const OWNER_AS_USER = /^https:\/\/([\w.-]+)@[^/@]+\/\1\//i;
const USER_OVER_HTTP = /^(https?|oci):\/\/[^/]*@/i;
const PASSWORD = /^([a-z+]+:\/\/)?[^/@:]*:[^/@]*@|^[a-z+]+:\/\/[^/@:[]*:(?!\d*\/)[^@]*@/i;

/** Whether a password or a token is written into a URL, or a pattern for URLs. An SSH user name is neither. */
export function hasCredentials(given: string): boolean {
  const url = given.replace(/^[\s!]+/, '');
  return PASSWORD.test(url) || (USER_OVER_HTTP.test(url) && !OWNER_AS_USER.test(url));
}

/** Reports a missing or malformed URL, and says whether it is safe to print. */
export function checkRepoUrl(check: PropChecker, prop: string, url: string, inGit: boolean): boolean {
  if (url === '') {
    check.refuse('missing-prop', `${prop} is not set`, `set ${prop}`);
  } else if (hasCredentials(url)) {
    check.refuse(
      'credentials-in-url',
      `${prop} has a user name or password in it, which would be written into the bundle`,
      'take it out, and give Argo CD the credentials with ArgoCdRepository',
    );
  } else if (/\s/.test(url) || normalizeRepoUrl(url) === '') {
    check.refuse(
      'invalid-url',
      `${prop} is not a URL`,
      'use one such as https://git.example.com/platform.git or git@git.example.com:platform.git',
    );
  } else if (inGit && isBareAddress(url)) {
    check.refuse('invalid-url', `${prop} has no scheme, so Git would take it for a folder`, 'start it with https://');
  } else {
    return true;
  }
  return false;
}
