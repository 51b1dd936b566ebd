import { checkGitUrl, hasCredentials } from '../checks/argo-cd/source-rules';
import { PropChecker } from '../common/prop-checker';
import { normalizeRepoUrl } from '../deployers/argo-cd/repo-url';

/** Argo CD names a chart's OCI registry without a scheme. A URL with credentials keeps it, and is refused by it. */
export function withoutOciScheme(url: string): string {
  return url.replace(/^oci:\/\/(?![^/]*@)/, '');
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
  } else {
    return !inGit || checkGitUrl(check, prop, url);
  }
  return false;
}
