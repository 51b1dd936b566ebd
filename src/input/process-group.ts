// A program and all that it starts, as Kustomize starts Helm and Git. Windows has no such groups.
import { ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export const HAS_GROUPS = process.platform !== 'win32';

/** @param leader was started with `detached: HAS_GROUPS` */
export function endGroup(leader: ChildProcess): void {
  if (leader.pid === undefined) return;
  try {
    if (HAS_GROUPS) process.kill(-leader.pid, 'SIGKILL');
    else leader.kill('SIGKILL');
  } catch {
    // All of it has ended.
  }
}

function residentBytes(pid: string, group: number | undefined): number {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The name is in brackets and may hold anything. After it come the state, the parent and the group.
    if (Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[2]) !== group) return 0;
    return 1024 * Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/** In bytes. Only Linux tells, and elsewhere it is 0. */
export function memoryOfGroup(leader: ChildProcess): number {
  try {
    const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return pids.reduce((sum, pid) => sum + residentBytes(pid, leader.pid), 0);
  } catch {
    return 0;
  }
}
