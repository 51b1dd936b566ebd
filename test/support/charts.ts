import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const folders: string[] = [];
afterAll(() => folders.splice(0).forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** An empty folder that goes when the test file ends. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-waves-'));
  folders.push(folder);
  return folder;
}

/** The one object of this kind, and of this name if one is given. */
export function only(manifests: any[], kind: string, name?: string): any {
  const found = manifests.filter((m) => m.kind === kind && (name === undefined || m.metadata.name === name));
  if (found.length !== 1) throw new Error(`expected one ${kind} ${name ?? ''}, found ${found.length}`);
  return found[0];
}

export function waveOf(manifests: any[], kind: string, name?: string): number {
  return Number(only(manifests, kind, name).metadata.annotations['argocd.argoproj.io/sync-wave']);
}

/** The message with which an action fails. */
export function failureOf(action: () => unknown): string {
  try {
    action();
  } catch (error) {
    return (error as Error).message;
  }
  throw new Error('expected a failure');
}

/** Every file under a folder, by relative name, in byte order. */
export function contentsOf(folder: string): Record<string, string> {
  const names = (readdirSync(folder, { recursive: true }) as string[])
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

/** The ids of the findings with which a synthesis fails. None if it passes. */
export function errorIdsOf(synthesise: () => unknown): string[] {
  try {
    synthesise();
    return [];
  } catch (error) {
    const ids = [...(error as Error).message.matchAll(/^ +\[.*?\] ([a-z\d-]+): /gm)].map(([, id]) => id);
    if (ids.length === 0) throw error;
    return ids;
  }
}
