import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './support/charts';
import { cli, ROOT } from './support/cli';
import { runProgram } from './support/examples';

const block = (language: string) =>
  new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'm').exec(readFileSync(join(ROOT, 'README.md'), 'utf8'))![1];

test("the README's program prints the README's waves", () => {
  expect(runProgram(block('ts'), scratch())).toMatchObject({ status: 0, stderr: block('text') });
});

test("the README's picture is that of dist/", () => {
  expect(cli(['graph', join(ROOT, 'dist')]).stdout).toBe(block('mermaid'));
});
