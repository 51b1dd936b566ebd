import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { command } from '../../support/cli';
import { folderWith, object } from '../files/support';
import { Files, URL } from './support';

const SETTINGS = ['user.name=test', 'user.email=test@example.com', 'protocol.file.allow=always'];

export function git(root: string, ...args: string[]): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  return execFileSync('git', [...settings, ...args], { cwd: root, env, stdio: 'pipe', encoding: 'utf8' }).trim();
}

/** Null removes a file or folder. */
export type Changes = Record<string, Files[string] | null>;

export function change(root: string, changes: Changes): string {
  const entries = Object.entries(changes);
  for (const [path] of entries.filter(([, content]) => content === null)) rmSync(join(root, path), { recursive: true });
  cpSync(folderWith(Object.fromEntries(entries.filter(([, content]) => content !== null)) as Files), root, {
    recursive: true,
  });
  return root;
}

export function commit(root: string, changes: Changes = {}): string {
  git(change(root, changes), 'add', '--all');
  git(root, 'commit', '--quiet', '--allow-empty', '--message=Change');
  return root;
}

/** A real checkout with one commit. */
export function committed(files: Files): string {
  const root = folderWith({});
  git(root, 'init', '--quiet', '--initial-branch=main');
  git(root, 'remote', 'add', 'origin', URL);
  return commit(root, files);
}

export function claimOf(storage: string, name = 'data'): object[] {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } };
  return [object('v1', 'PersistentVolumeClaim', name, { spec })];
}

/** The report of `diff`, with each change also as `action name`, and the ids of its errors. */
export async function diff(old: string, now: string, ...flags: string[]) {
  const { status, stdout } = await command(['diff', old, now, '--format=json', ...flags], { env: process.env });
  const report = JSON.parse(stdout);
  return {
    ...report,
    status,
    changed: report.changes.map(({ action, object }) => `${action} ${object.name}`),
    errors: report.findings.filter(({ severity }) => severity === 'error').map(({ id }) => id),
  };
}
