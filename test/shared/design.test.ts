import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readPaths } from '../../src/input/files';
import { scratch, waveOf } from '../support/charts';
import { ROOT } from '../support/cli';
import { runProgram } from '../support/programs';
import { sharedFile } from '../support/shared';
import { typeErrors } from '../support/type-errors';

test("the program that fixes the API's names compiles and runs unchanged", () => {
  const program = /```ts\n([^]*?)```/.exec(readFileSync(sharedFile('design.md'), 'utf8'))![1];
  expect(typeErrors(new Map([[join(ROOT, 'program.ts'), program]]))).toBe('');

  const out = scratch();
  expect(runProgram(program, out)).toBe('');
  const manifests = readPaths([out]).documents.map(({ body }) => body);
  const waves = [
    ['Namespace', 'cert-manager'],
    ['Deployment', 'cert-manager-webhook'],
    ['Job', 'cert-manager-startupapicheck'],
    ['ClusterIssuer'],
    ['Ingress'],
  ].map(([kind, name]) => waveOf(manifests, kind, name));
  expect(waves).toEqual([-100, 0, 1, 2, 100]);
});
