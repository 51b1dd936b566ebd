import { spawnSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './charts';
import { ROOT } from './cli';

/** Runs a program that imports `cdk8s-waves` from the source, offline. */
export function runExample(file: string, outdir: string) {
  const env = {
    ...process.env,
    CDK8S_OUTDIR: outdir,
    ARGO_CD_MANIFEST: join(ROOT, 'test', 'fixtures', 'argo-cd', 'install.yaml'),
  };
  const args = [require.resolve('tsx/cli'), '--tsconfig', join(ROOT, 'examples', 'tsconfig.json'), file];
  return spawnSync(process.execPath, args, { cwd: join(ROOT, 'examples'), env, encoding: 'utf8' });
}

/** The same for a program's text. */
export function runProgram(source: string, outdir: string) {
  const folder = scratch();
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  writeFileSync(join(folder, 'main.ts'), source);
  return runExample(join(folder, 'main.ts'), outdir);
}
