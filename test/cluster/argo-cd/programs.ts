import { symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { Background, eventually, isolated, kubeconfigOf, request, startProcess, stateFolder } from '../harness';

/**
 * Runs the controller and the repo server beside the cluster, in place of their pods, and returns the controller.
 * Its metrics port listens on every address, which here is only the test cluster's private network.
 */
export async function startArgoCd(namespace: string, ...controllerFlags: string[]): Promise<Background> {
  const argocd = join(stateFolder('bin'), 'argocd');
  symlinkSync(resolve(process.env.ARGOCD_BIN!), argocd);
  // The repo server reads each commit's signature through a script in its image. To git, an unsigned commit is status
  // 1.
  writeFileSync(
    join(stateFolder('bin'), 'git-verify-wrapper.sh'),
    '#!/bin/sh\ngit verify-commit "$1" 2>&1\n[ $? -le 1 ]\n',
    { mode: 0o755 },
  );
  const env = {
    ...isolated(),
    // Git asks `argocd` for the password.
    PATH: stateFolder('bin') + delimiter + process.env.PATH,
    TMPDIR: stateFolder('tmp'),
    KUBECONFIG: kubeconfigOf('argocd-application-controller', namespace),
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_ASK_PASS_SOCK: join(stateFolder('tmp'), 'ask-pass.sock'),
    ARGOCD_PLUGINSOCKFILEPATH: stateFolder('plugins'),
    ARGOCD_SSH_DATA_PATH: stateFolder('ssh'),
    ARGOCD_TLS_DATA_PATH: stateFolder('tls'),
    ARGOCD_APP_CONF_PATH: stateFolder('config'),
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_SYNC_WAVE_DELAY: '1',
  };
  const start = (name: string, ...flags: string[]) =>
    startProcess(argocd, ['--redis=127.0.0.1:6379', '--logformat=text', ...flags], {
      ...env,
      ARGOCD_BINARY_NAME: name,
    });

  startProcess('redis-server', ['--bind', '127.0.0.1', '--save', '', '--dir', stateFolder('tmp')]);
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

/** The ApplicationSet controller, after `startArgoCd`. */
export function startApplicationSets(namespace: string, ...flags: string[]): Background {
  const addresses = ['metrics', 'probe', 'webhook'].map((name, at) => `--${name}-addr=127.0.0.1:${8090 + at}`);
  return startProcess(
    resolve(process.env.ARGOCD_BIN!),
    [`--namespace=${namespace}`, '--argocd-repo-server=127.0.0.1:8081', ...addresses, ...flags],
    { ARGOCD_BINARY_NAME: 'argocd-applicationset-controller', ARGOCD_FAKE_IN_CLUSTER: 'true' },
  );
}
