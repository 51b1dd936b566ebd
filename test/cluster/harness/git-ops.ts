// What a GitOps controller needs beside the cluster: a Git server, a chart repository and credentials.
import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CLUSTER_STATE, KUBECONFIG } from './cluster';
import { kubectl } from './kubectl';
import { startProcess } from './processes';

export const REPO_URL = 'http://127.0.0.1:9418/platform.git';
export const LOGIN = { username: 'argo', password: 'only-in-the-cluster' };

export function stateFolder(name: string): string {
  const path = join(CLUSTER_STATE, 'git-ops', name);
  mkdirSync(path, { recursive: true });
  return path;
}

/** Keeps the caller's Git and Helm settings out. */
export const isolated = () => ({
  HOME: stateFolder('home'),
  XDG_CONFIG_HOME: stateFolder('home'),
  GIT_CONFIG_NOSYSTEM: '1',
});

function git(...args: string[]): string {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], {
    cwd: stateFolder('git/platform.git'),
    env: { PATH: process.env.PATH, ...isolated() },
    encoding: 'utf8',
  }).trim();
}

/** A private repository at REPO_URL. */
export function startGit(): void {
  git('init', '--quiet', '--initial-branch=main');
  startProcess(process.execPath, [join(__dirname, 'git-server.js'), '9418', `${LOGIN.username}:${LOGIN.password}`], {
    ...isolated(),
    GIT_PROJECT_ROOT: stateFolder('git'),
  });
}

/** Replaces folders of the repository with local ones, and returns the commit. */
export function commit(folders: Record<string, string>): string {
  for (const [path, source] of Object.entries(folders)) {
    const target = join(stateFolder('git/platform.git'), path);
    rmSync(target, { recursive: true, force: true });
    cpSync(source, target, { recursive: true });
  }
  git('add', '--all');
  git('commit', '--quiet', '--allow-empty', '--message=Change the platform');
  return git('rev-parse', 'HEAD');
}

/** Serves one packaged chart as a Helm repository, and returns its URL. */
export function serveChart(archive: string): string {
  copyFileSync(archive, join(stateFolder('charts'), basename(archive)));
  execFileSync('helm', ['repo', 'index', stateFolder('charts')], { env: { PATH: process.env.PATH, ...isolated() } });
  startProcess('busybox', ['httpd', '-f', '-p', '127.0.0.1:8879', '-h', stateFolder('charts')]);
  return 'http://127.0.0.1:8879';
}

/** With the permissions that the install gave this service account, and no others. */
export function kubeconfigOf(account: string, namespace: string): string {
  const file = join(stateFolder('home'), account);
  copyFileSync(KUBECONFIG, file);
  const config = (...args: string[]) => execFileSync('kubectl', [`--kubeconfig=${file}`, 'config', ...args]);
  config(
    'set-credentials',
    account,
    `--token=${kubectl(['create', 'token', account, `--namespace=${namespace}`]).trim()}`,
  );
  config('set-context', '--current', `--user=${account}`, `--namespace=${namespace}`);
  return file;
}
