import { normalizeRepoUrl } from '../../deployers/argo-cd/repo-url';
import { ValueChecker } from '../../findings/value-checker';
import { DNS_SUBDOMAIN, Syntax } from '../../manifest/syntax';
import { hasWildcard } from './patterns';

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

const RELEASE_NAME: Syntax = {
  expected: 'at most 53 lower-case letters, digits, "-" and "."',
  accepts: (value) => DNS_SUBDOMAIN.accepts(value) && value.length <= 53,
};

/** Argo CD matches a glob against the path of each file from the source's folder, such as `a/b.yaml`. */
function globFix(glob: string, needsRecursion: boolean): string | undefined {
  if (/^\.{0,2}\//.test(glob)) return 'write it from path, with no leading "/", "./" or "../"';
  const isFolder = glob.endsWith('/') || (!hasWildcard(glob) && !/\.[^/]*$/.test(glob));
  if (isFolder) return `name files, as ${JSON.stringify(`${glob.replace(/\/$/, '')}/*`)} does`;
  const isBelow = glob.replace(/\[[^\]]*\]|\{.*\}/g, '').includes('/');
  return isBelow && needsRecursion ? 'set recurse, or move the folder into path' : undefined;
}

export function checkGlob(check: ValueChecker, at: string, glob: string, needsRecursion: boolean): void {
  const fix = globFix(glob, needsRecursion);
  if (fix) check.warn('unmatched-glob', `${JSON.stringify(glob)} in ${at} matches no file`, fix);
}

export function checkGitUrl(check: ValueChecker, at: string, url: string): boolean {
  if (!isBareAddress(url)) return true;
  check.lenient.refuse(
    'invalid-url',
    `${at} has no scheme, so Git would take it for a folder`,
    'start it with https://',
  );
  return false;
}

/** @param fix how to name a chart that lies in Git */
export function checkChartUrl(check: ValueChecker, at: string, url: string, fix: string): void {
  if (!/^(ssh:\/\/|git@)|\.git$/.test(url)) return;
  check.lenient.refuse(
    'invalid-url',
    `${at} is ${JSON.stringify(url)}, a Git repository, which has no chart index`,
    fix,
  );
}

export function checkReleaseName(
  check: ValueChecker,
  at: string,
  releaseName: string | undefined,
  applicationName: string,
): void {
  if (releaseName === undefined && applicationName.length > 53) {
    check.refuse(
      'invalid-name',
      `${at} takes its release name from the Application, whose name is longer than Helm's 53 characters`,
      `set ${at}.releaseName`,
    );
  }
  check.name(`${at}.releaseName`, releaseName, RELEASE_NAME);
}

type Checkout = { readonly at: string; readonly url: string; readonly revision: string };

/** Argo CD checks a repository out once for a chart and its values files, and refuses two revisions of it. */
export function checkOneRevision(check: ValueChecker, chart: Omit<Checkout, 'at'>, values: Checkout): void {
  if (normalizeRepoUrl(values.url) !== normalizeRepoUrl(chart.url) || values.revision === chart.revision) return;
  const cause =
    `${values.at} is at ${JSON.stringify(values.revision)}, ` +
    `and the same repository is also used at ${JSON.stringify(chart.revision)}`;
  // Two names may stand for one commit, until either moves.
  check.lenient.refuse('conflicting-revisions', cause, 'use one revision of the repository');
}
