// Whether what deploys a repository leaves a folder out, so that a fault in it may never reach a cluster.
import { posix } from 'node:path';
import { isUnder } from './checkout';
import { foldersAbove } from './folders';
import { everyBranch } from './follow';
import { pathsUsedBy, Root } from './roots';

/** So many Applications are no accident, however much else there is. */
const MANY = 5;

function commonFolderOf(paths: readonly string[]): string {
  return [paths[0], ...foldersAbove(paths[0])].find((folder) => paths.every((path) => isUnder(folder, path))) ?? '.';
}

function ownOf(root: Root): number {
  return root.branches.flatMap(everyBranch).filter(({ reading }) => reading.usesOwnFiles).length;
}

/** Whether Applications deploy the repository. They are `many` only if no set hides more. */
export function deploysByApplications(roots: readonly Root[]): 'some' | 'many' | undefined {
  const readings = roots.flatMap((root) => [root, ...root.branches.flatMap(everyBranch)]).map(({ reading }) => reading);
  const count = roots.reduce((sum, root) => sum + ownOf(root), 0);
  const areAll = readings.every(({ unexpandedSets }) => unexpandedSets.length === 0);
  return count >= MANY && areAll ? 'many' : count > 0 ? 'some' : undefined;
}

/** A stray Application, as in a demo, speaks only for the folder that holds it and what it deploys. */
export function leftOutByApplications(roots: readonly Root[]): (folder: string) => boolean {
  const deploying = roots.filter((root) => ownOf(root) > 0);
  const count = deploying.reduce((sum, root) => sum + ownOf(root), 0);
  if (count === 0 || count >= MANY) return () => count > 0;
  const others = roots.filter(({ branches }) => branches.length === 0);
  const folders = new Set(others.map(({ type, path }) => (type === 'file' ? posix.dirname(path) : path)));
  const used = deploying.map((root) => [...pathsUsedBy(root)]);
  // With no source that exists, nothing tells how far they reach.
  const reach = used.some(({ length }) => length < 2) ? '.' : commonFolderOf(used.flat());
  const within = [...folders].filter((folder) => isUnder(reach, folder));
  return (folder) => isUnder(reach, folder) && within.length <= count * 3;
}
