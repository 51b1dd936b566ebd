import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';
import { Background, CLUSTER_STATE, eventually, KUBECONFIG, kubectl, request, startProcess } from '../harness';

export const REPO_URL = 'http://127.0.0.1:9418/platform.git';
export const LOGIN = { username: 'argo', password: 'only-in-the-cluster' };

function folder(name: string): string {
  const path = join(CLUSTER_STATE, 'argo-cd', name);
  mkdirSync(path, { recursive: true });
  return path;
}

/** Keeps the caller's Git and Helm settings out. */
const isolated = () => ({ HOME: folder('home'), XDG_CONFIG_HOME: folder('home'), GIT_CONFIG_NOSYSTEM: '1' });

function git(...args: string[]): string {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], {
    cwd: folder('git/platform.git'),
    env: { PATH: process.env.PATH, ...isolated() },
    encoding: 'utf8',
  }).trim();
}

/** A private repository at REPO_URL. */
export function startGit(): void {
  git('init', '--quiet', '--initial-branch=main');
  startProcess(process.execPath, [join(__dirname, 'git-server.js'), '9418', `${LOGIN.username}:${LOGIN.password}`], {
    ...isolated(),
    GIT_PROJECT_ROOT: folder('git'),
  });
}

/** Replaces folders of the repository with local ones, and returns the commit. */
export function commit(folders: Record<string, string>): string {
  for (const [path, source] of Object.entries(folders)) {
    const target = join(folder('git/platform.git'), path);
    rmSync(target, { recursive: true, force: true });
    cpSync(source, target, { recursive: true });
  }
  git('add', '--all');
  git('commit', '--quiet', '--allow-empty', '--message=Change the platform');
  return git('rev-parse', 'HEAD');
}

/** Serves one packaged chart as a Helm repository, and returns its URL. */
export function serveChart(archive: string): string {
  copyFileSync(archive, join(folder('charts'), basename(archive)));
  execFileSync('helm', ['repo', 'index', folder('charts')], { env: { PATH: process.env.PATH, ...isolated() } });
  startProcess('busybox', ['httpd', '-f', '-p', '127.0.0.1:8879', '-h', folder('charts')]);
  return 'http://127.0.0.1:8879';
}

/** With the permissions that the install gave this service account, and no others. */
function kubeconfigOf(account: string, namespace: string): string {
  const file = join(folder('home'), account);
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

/**
 * Runs the controller and the repo server beside the cluster, in place of their pods, and returns the controller.
 * Its metrics port listens on every address, which here is only the test cluster's private network.
 */
export async function startArgoCd(namespace: string, ...controllerFlags: string[]): Promise<Background> {
  const argocd = join(folder('bin'), 'argocd');
  symlinkSync(resolve(process.env.ARGOCD_BIN!), argocd);
  // The repo server reads each commit's signature through a script in its image. To git, an unsigned commit is status
  // 1.
  writeFileSync(
    join(folder('bin'), 'git-verify-wrapper.sh'),
    '#!/bin/sh\ngit verify-commit "$1" 2>&1\n[ $? -le 1 ]\n',
    { mode: 0o755 },
  );
  const env = {
    ...isolated(),
    // Git asks `argocd` for the password.
    PATH: folder('bin') + delimiter + process.env.PATH,
    TMPDIR: folder('tmp'),
    KUBECONFIG: kubeconfigOf('argocd-application-controller', namespace),
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_ASK_PASS_SOCK: join(folder('tmp'), 'ask-pass.sock'),
    ARGOCD_PLUGINSOCKFILEPATH: folder('plugins'),
    ARGOCD_SSH_DATA_PATH: folder('ssh'),
    ARGOCD_TLS_DATA_PATH: folder('tls'),
    ARGOCD_APP_CONF_PATH: folder('config'),
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_SYNC_WAVE_DELAY: '1',
  };
  const start = (name: string, ...flags: string[]) =>
    startProcess(argocd, ['--redis=127.0.0.1:6379', '--logformat=text', ...flags], {
      ...env,
      ARGOCD_BINARY_NAME: name,
    });

  startProcess('redis-server', ['--bind', '127.0.0.1', '--save', '', '--dir', folder('tmp')]);
  start(
    'argocd-repo-server',
    '--address=127.0.0.1',
    '--metrics-address=127.0.0.1',
    '--revision-cache-expiration=2s',
    '--loglevel=warn',
  );
  await eventually(async () => expect((await request('http://127.0.0.1:8084/healthz')).status).toBe(200), {
    seconds: 30,
  });
  return start(
    'argocd-application-controller',
    '--repo-server=127.0.0.1:8081',
    '--app-resync=5',
    '--app-resync-jitter=0',
    ...controllerFlags,
  );
}
