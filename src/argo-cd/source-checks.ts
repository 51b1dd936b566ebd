import { posix } from 'node:path';
import { PropChecker } from '../common/prop-checker';
import { DNS_SUBDOMAIN, Syntax } from '../manifest/syntax';
import { compileGlob } from '../manifest/glob';
import { checkRepoUrl, normalizeRepoUrl } from './repo-url';
import { SourceDefinition } from './source';
import { ArgoCdHelmOptions } from './source-props';

export const REPO_PATH: Syntax = {
  expected: 'a relative path that stays inside the repository, with "/" between folders, or "." for its root',
  accepts: (path) => path !== '' && !/^[/$]|\\/.test(path) && !/^\.\.(\/|$)/.test(posix.normalize(path)),
};
export const REVISION: Syntax = {
  expected: 'a branch, tag or commit',
  accepts: (value) => /^\S(.*\S)?$/.test(value),
};
const VERSION: Syntax = {
  expected: 'a version in quotes, such as "1.15.0", or a range such as "1.15.*"',
  accepts: REVISION.accepts,
};
const CHART_NAME: Syntax = {
  expected: "the chart's name, with no scheme, version or white space",
  accepts: (value) => /^[^\s:@]+$/.test(value),
};
const RELEASE_NAME: Syntax = {
  expected: 'at most 53 lower-case letters, digits, "-" and "."',
  accepts: (value) => DNS_SUBDOMAIN.accepts(value) && value.length <= 53,
};
const GLOB: Syntax = {
  expected: 'a glob in which each "[" holds one range or a list and is closed, and commas stand only inside "{}"',
  accepts: (value) =>
    value !== '' && compileGlob(value) !== undefined && !value.replace(/\\.|\[[^\]]*\]|\{.*\}/g, '').includes(','),
};

function checkHelm(
  check: PropChecker,
  at: string,
  helm: ArgoCdHelmOptions,
  chartFolder: string,
  applicationName: string,
): void {
  if (helm.releaseName === undefined && applicationName.length > 53) {
    check.refuse(
      'invalid-name',
      `${at} takes its release name from the Application, whose name is longer than Helm's 53 characters`,
      `set ${at}.releaseName`,
    );
  }
  check.name(`${at}.releaseName`, helm.releaseName, RELEASE_NAME);
  const besideChart: Syntax = {
    expected:
      "a path from the chart's folder that stays inside its source, or valuesFrom for a file in another repository",
    accepts: (file) => /^[^$]/.test(file) && REPO_PATH.accepts(posix.join(chartFolder, file)),
  };
  for (const file of helm.valuesFiles ?? [])
    check.syntax('invalid-path', `an entry of ${at}.valuesFiles`, file, besideChart);
  if (!helm.valuesFrom) return;
  const { repoUrl, revision, files } = helm.valuesFrom;
  checkRepoUrl(check, `${at}.valuesFrom.repoUrl`, repoUrl);
  check.syntax('invalid-revision', `${at}.valuesFrom.revision`, revision, REVISION);
  if (files.length === 0) check.refuse('missing-prop', `${at}.valuesFrom.files is empty`, 'name a values file');
  for (const file of files) check.syntax('invalid-path', `an entry of ${at}.valuesFrom.files`, file, REPO_PATH);
}

function checkSource(
  check: PropChecker,
  at: string,
  { spec, inGit, helm, globs }: SourceDefinition,
  applicationName: string,
): void {
  const printable = checkRepoUrl(check, `${at}.repoUrl`, spec.repoUrl);
  if (inGit) {
    check.syntax('invalid-path', `${at}.path`, spec.path, REPO_PATH);
    check.syntax('invalid-revision', `${at}.revision`, spec.targetRevision, REVISION);
  } else {
    check.name(`${at}.chart`, spec.chart, CHART_NAME);
    check.syntax('invalid-revision', `${at}.version`, spec.targetRevision, VERSION);
    if (printable && /^(ssh:\/\/|git@)|\.git$/.test(spec.repoUrl)) {
      check.refuse(
        'invalid-url',
        `${at}.repoUrl is ${JSON.stringify(spec.repoUrl)}, a Git repository, which has no chart index`,
        'use ArgoCdSource.helmFromGit',
      );
    }
  }
  if (helm) checkHelm(check, at, helm, spec.path && REPO_PATH.accepts(spec.path) ? spec.path : '.', applicationName);
  for (const part of ['include', 'exclude'] as const) {
    for (const glob of globs?.[part] ?? []) check.syntax('invalid-glob', `an entry of ${at}.${part}`, glob, GLOB);
  }
}

/** Argo CD checks a repository out once for a chart and its values files, and refuses two revisions of it. */
function checkOneRevision(check: PropChecker, definitions: readonly SourceDefinition[]): void {
  const revisions = new Map<string, string>();
  definitions.forEach(({ spec, inGit, helm }, index) => {
    if (!helm?.valuesFrom) return;
    const { repoUrl, revision = 'HEAD' } = helm.valuesFrom;
    const repo = normalizeRepoUrl(repoUrl);
    const others = [
      revisions.get(repo),
      inGit && normalizeRepoUrl(spec.repoUrl) === repo ? spec.targetRevision : undefined,
    ];
    const other = others.find((candidate) => candidate !== undefined && candidate !== revision);
    if (other !== undefined) {
      const cause =
        `sources[${index}].valuesFrom is at ${JSON.stringify(revision)}, ` +
        `and the same repository is also used at ${JSON.stringify(other)}`;
      check.refuse('conflicting-revisions', cause, 'use one revision of the repository');
    }
    revisions.set(repo, revision);
  });
}

export function checkSources(
  check: PropChecker,
  definitions: readonly SourceDefinition[],
  applicationName: string,
): void {
  definitions.forEach((definition, index) => checkSource(check, `sources[${index}]`, definition, applicationName));
  checkOneRevision(check, definitions);
}
