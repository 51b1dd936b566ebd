import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI } from '../support/cli';
import { configMap, folderWith } from './files/support';
import { committed } from './repository/history';
import { application, chart } from './repository/support';

/** Like Kustomize, it writes a temporary file and starts a program of its own. It never ends. */
const STUCK =
  '#!/bin/sh\n[ -n "$HELM_PLUGINS" ] && mktemp\nsleep 60 &\necho $$ $! > "$STARTED.new"\nmv "$STARTED.new" "$STARTED"\nwait\n';

const WAITING = '#!/bin/sh\necho $$ > "$STARTED.$$"\nmv "$STARTED.$$" "$STARTED"\nexec sleep 60\n';

/** One that has ended, and that nothing has waited for, is still listed. */
function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

async function until(isSo: () => boolean): Promise<void> {
  for (let tries = 0; tries < 500 && !isSo(); tries++) await sleep(20);
}

test.each<[NodeJS.Signals, string[]]>([
  ['SIGINT', ['check', '.']],
  ['SIGTERM', ['diff', 'HEAD', '.']],
  ['SIGHUP', ['graph', '.']],
  ['SIGTERM', ['graph', '--helm-chart=shop']],
  ['SIGTERM', ['status', 'a.yaml']],
])('%s to %j leaves no values, no folder and no program behind', async (signal, args) => {
  const root = committed({
    'a.yaml': [application('shop', { path: 'shop', helm: { values: 'password: hunter2' } })],
    ...chart('shop', { 'templates/a.yaml': [configMap('a')] }),
  });
  const [programs, TMPDIR] = [folderWith({ helm: STUCK, kubectl: WAITING }), folderWith({})];
  for (const name of ['helm', 'kubectl']) chmodSync(join(programs, name), 0o755);
  const STARTED = join(programs, 'started');
  const env = { PATH: programs + delimiter + process.env.PATH, TMPDIR, STARTED };
  const child = spawn(process.execPath, [...CLI, ...args], { cwd: root, env, stdio: 'ignore' });
  const ended = once(child, 'exit');
  await until(() => existsSync(STARTED));
  const pids = readFileSync(STARTED, 'utf8').split(' ').map(Number);
  try {
    child.kill(signal);
    expect(await ended).toEqual([null, signal]);
    await until(() => !pids.some(isRunning));
    expect([readdirSync(TMPDIR), pids.filter(isRunning)]).toEqual([[], []]);
  } finally {
    pids.filter(isRunning).forEach((pid) => process.kill(pid, 'SIGKILL'));
  }
});
