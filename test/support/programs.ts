import { App } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { transformSync } from 'esbuild';

/**
 * Runs a user's TypeScript in this process, in a folder, and returns what it printed.
 * A sample may declare `app` and `chart`, which are then supplied and synthesised.
 */
export function runProgram(source: string, folder: string): string {
  const printed: string[] = [];
  const spies = (['log', 'warn', 'error'] as const).map((method) =>
    jest.spyOn(console, method).mockImplementation((text) => void printed.push(`${text}\n`)),
  );
  const before = process.cwd();
  process.chdir(folder);
  try {
    const declares = (name: string) => new RegExp(`^declare const (.*, )?${name}:`, 'm').test(source);
    const app = new App();
    const given = {
      ...(declares('app') && { app }),
      ...(declares('chart') && { chart: new WaveChart(app, 'sample') }),
    };
    const { code } = transformSync(source, { loader: 'ts', format: 'cjs' });
    const scope = { require, module: { exports: {} }, __dirname: folder, ...given };
    new Function(...Object.keys(scope), code)(...Object.values(scope));
    if (Object.keys(given).length > 0) app.synth();
  } finally {
    process.chdir(before);
    spies.forEach((spy) => spy.mockRestore());
  }
  return printed.join('');
}
