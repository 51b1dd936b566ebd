import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../support/cli';

function filesIn(folder: string, ending: string): string[] {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ending))
    .map((file) => join(ROOT, folder, file));
}

/** The texts that an expression can stand for, as far as literals and constants show. */
function textsOf(checker: ts.TypeChecker, expression: ts.Expression): string[] {
  const type = checker.getTypeAtLocation(expression);
  return (type.isUnion() ? type.types : [type]).flatMap((each) => (each.isStringLiteral() ? [each.value] : []));
}

/** Every text that src/ puts in a property or a parameter named `id`, other than a construct's. */
function findingIds(): Set<string> {
  const files = filesIn('src', '.ts');
  const program = ts.createProgram(files, { noLib: true, noResolve: true, types: [] });
  const checker = program.getTypeChecker();
  const ids = new Set<string>();
  const visit = (node: ts.Node): void => {
    let id: ts.Expression | undefined;
    if (ts.isPropertyAssignment(node) && node.name.getText() === 'id') id = node.initializer;
    else if (ts.isShorthandPropertyAssignment(node) && node.name.text === 'id') id = node.name;
    else if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
      const signature = checker.getResolvedSignature(node);
      const parameters = signature?.parameters.map(({ name }) => name) ?? [];
      const makesConstruct =
        parameters.includes('scope') || /\((scope|this), id\b/.test(signature?.declaration?.getText() ?? '');
      if (!makesConstruct) id = node.arguments?.[parameters.indexOf('id')];
    }
    if (id) textsOf(checker, id).forEach((text) => ids.add(text));
    ts.forEachChild(node, visit);
  };
  files.forEach((file) => visit(program.getSourceFile(file)!));
  return ids;
}

test('every id that a finding can have is on a page of the manual', () => {
  const ids = [...findingIds()];
  expect(ids).toEqual(
    expect.arrayContaining([
      'duplicate-object',
      'invalid-label',
      'misspelt-hook',
      'unknown-field',
      'invalid-placement',
    ]),
  );

  const manual = filesIn('docs', '.md')
    .filter((file) => !file.endsWith('api.md'))
    .map((file) => readFileSync(file, 'utf8'))
    .join('\n');
  expect(ids.filter((id) => !manual.includes(`\`${id}\``)).sort()).toEqual([]);
});
