import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from './cli';

/** What strict TypeScript says of a user's programs: `blocks` by made-up file name, and `files` on disk. */
export function typeErrors(blocks: Map<string, string>, files: string[] = []): string {
  const options: ts.CompilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.Node20,
    types: ['node'],
    paths: { 'cdk8s-waves': [join(ROOT, 'src', 'index.ts')] },
  };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (file) => blocks.get(file) ?? readFile(file);
  const program = ts.createProgram([...blocks.keys(), ...files], options, host);

  const diagnostics = program
    .getRootFileNames()
    .flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)));
  return ts.formatDiagnostics(diagnostics, host);
}
