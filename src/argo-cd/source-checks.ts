import { posix } from 'node:path';
import {
  checkChartUrl,
  checkGlob,
  checkOneRevision,
  checkReleaseName,
  hasCredentials,
} from '../checks/argo-cd/source-rules';
import { PropChecker } from '../common/prop-checker';
import { matching } from '../manifest/value-syntax';
import { Syntax } from '../manifest/syntax';
import { compileGlob } from '../manifest/glob';
import { checkRepoUrl } from './repo-url';
import { SourceDefinition } from './source';
import { ArgoCdHelmOptions } from './source-props';

const REPO_PATH: Syntax = {
  expected: 'a relative path that stays inside the repository, with "/" between folders, or "." for its root',
  accepts: (path) => path !== '' && !/^[/$]|\\/.test(path) && !/^\.\.(\/|$)/.test(posix.normalize(path)),
};
const REVISION = matching(/^\S(.*\S)?$/, 'a branch, tag or commit');
const VERSION: Syntax = {
  expected: 'a version in quotes, such as "1.15.0", or a range such as "1.15.*"',
  accepts: REVISION.accepts,
};
const CHART_NAME = matching(/^[^\s:@]+$/, "the chart's name, with no scheme, version or white space");
const GLOB: Syntax = {
  expected: 'a glob in which each "[" holds one range or a list and is closed, and commas stand only inside "{}"',
  accepts: (value) =>
    value !== '' && compileGlob(value) !== undefined && !value.replace(/\\.|\[[^\]]*\]|\{.*\}/g, '').includes(','),
};

/** Argo CD fills in its build variables, such as `$ARGOCD_APP_NAME`, in the path of a values file. */
const withVariablesFilled = (file: string): string => file.replace(/\$(?=\{?(ARGOCD|KUBE)_)/g, '');

const VALUES_PATH: Syntax = { ...REPO_PATH, accepts: (file) => REPO_PATH.accepts(withVariablesFilled(file)) };

function checkHelm(
  check: PropChecker,
  at: string,
  helm: ArgoCdHelmOptions,
  chartFolder: string,
  applicationName: string,
): void {
  checkReleaseName(check, at, helm.releaseName, applicationName);
  const besideChart: Syntax = {
    expected:
      "a path from the chart's folder that stays inside its source, or valuesFrom for a file in another repository",
    accepts: (file) =>
      /^[^$]/.test(withVariablesFilled(file)) &&
      VALUES_PATH.accepts(posix.join(file.startsWith('/') ? '.' : chartFolder, file)),
  };
  check.each('invalid-path', `an entry of ${at}.valuesFiles`, helm.valuesFiles, besideChart);
  if (helm.valuesFiles?.some(hasCredentials)) {
    const cause = `an entry of ${at}.valuesFiles has a user name or password in it, which is written into the bundle`;
    check.refuse('credentials-in-url', cause, 'read the file with valuesFrom and an ArgoCdRepository');
  }
  if (!helm.valuesFrom) return;
  const { repoUrl, revision, files } = helm.valuesFrom;
  checkRepoUrl(check, `${at}.valuesFrom.repoUrl`, repoUrl, true);
  check.syntax('invalid-revision', `${at}.valuesFrom.revision`, revision, REVISION);
  if (files.length === 0) check.refuse('missing-prop', `${at}.valuesFrom.files is empty`, 'name a values file');
  check.each('invalid-path', `an entry of ${at}.valuesFrom.files`, files, VALUES_PATH);
}

export function checkSource(
  check: PropChecker,
  at: string,
  definition: SourceDefinition,
  applicationName: string,
): void {
  const { spec, inGit, helm, globs } = definition;
  const printable = checkRepoUrl(check, `${at}.repoUrl`, spec.repoUrl, inGit);
  if (inGit) {
    check.syntax('invalid-path', `${at}.path`, spec.path, REPO_PATH);
    check.syntax('invalid-revision', `${at}.revision`, spec.targetRevision, REVISION);
    if (helm?.valuesFrom) {
      const { repoUrl: url, revision = 'HEAD' } = helm.valuesFrom;
      const chart = { url: spec.repoUrl, revision: spec.targetRevision! };
      checkOneRevision(check, chart, { at: `${at}.valuesFrom`, url, revision });
    }
  } else {
    check.name(`${at}.chart`, spec.chart, CHART_NAME);
    check.syntax('invalid-revision', `${at}.version`, spec.targetRevision, VERSION);
    if (printable) checkChartUrl(check, `${at}.repoUrl`, spec.repoUrl, 'use ArgoCdSource.helmFromGit');
  }
  if (helm) checkHelm(check, at, helm, spec.path && REPO_PATH.accepts(spec.path) ? spec.path : '.', applicationName);
  for (const part of ['include', 'exclude'] as const) {
    for (const glob of globs?.[part] ?? []) {
      check.syntax('invalid-glob', `an entry of ${at}.${part}`, glob, GLOB);
      checkGlob(check, `${at}.${part}`, glob, part === 'include' && !spec.directory?.recurse);
    }
  }
}
