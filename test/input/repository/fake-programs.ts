import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ProgramResult } from '../../../src/input/run-program';

export interface Call {
  program: string;
  args: string[];
  env: Record<string, string>;
  /** The kustomization, or the contents of the values files. */
  given: any;
}

/** What the fakes were asked, and the programs that they pretend to lack. */
export const programs = { calls: [] as Call[], missing: [] as string[] };

/** Joins the resources, with the namespace and the notes of origin. It applies no patch. */
function kustomize(folder: string, from = '.', namespace?: string): string {
  const fields = JSON.parse(readFileSync(join(folder, 'kustomization.yaml'), 'utf8'));
  const resources = (fields.resources ?? []).map((name: string) => {
    const [path, inner] = [join(folder, name), namespace ?? fields.namespace];
    if (statSync(path).isDirectory()) return kustomize(path, join(from, name), inner);
    return readFileSync(path, 'utf8').replace(/^\{.*$/gm, (line) => {
      const body = JSON.parse(line);
      const annotations = {
        ...body.metadata.annotations,
        'config.kubernetes.io/origin': `path: ${join(from, name)}\n`,
      };
      return JSON.stringify({
        ...body,
        metadata: { ...body.metadata, namespace: inner ?? body.metadata.namespace, annotations },
      });
    });
  });
  return resources.join('');
}

/** Prints the templates as they are, and fails on one that says so. */
function helm(chart: string): ProgramResult {
  const folder = join(chart, 'templates');
  const files = (existsSync(folder) ? readdirSync(folder) : []).map((name) => [
    name,
    readFileSync(join(folder, name), 'utf8'),
  ]);
  const stdout = files
    .map(([name, text]) => text.replaceAll('---\n', `---\n# Source: chart/templates/${name}\n`))
    .join('');
  return { stdout, failure: /^FAIL (.*)/m.exec(stdout)?.[1] };
}

/** Git is the real one. */
async function runProgram(
  program: string,
  args: string[],
  env: Record<string, string>,
  input?: string,
): Promise<ProgramResult> {
  if (program === 'git')
    return jest.requireActual('../../../src/input/run-program').runProgram(program, args, env, input);
  if (programs.missing.includes(program)) return { stdout: '', failure: 'ENOENT', notInstalled: true };
  const target = args.at(-1)!;
  const values = args.filter((arg) => arg.startsWith('--values=')).map((arg) => arg.slice('--values='.length));
  const given =
    program === 'kubectl'
      ? JSON.parse(readFileSync(join(target, 'kustomization.yaml'), 'utf8'))
      : values.map((file) => readFileSync(file, 'utf8'));
  programs.calls.push({ program, args, env, given });
  return program === 'kubectl' ? { stdout: kustomize(target) } : helm(target);
}

// Importing this file puts the fakes in place, if it comes before any import that leads to the source.
jest.mock('../../../src/input/run-program', () => ({
  ...jest.requireActual('../../../src/input/run-program'),
  runProgram,
}));

beforeEach(() => Object.assign(programs, { calls: [], missing: [] }));
