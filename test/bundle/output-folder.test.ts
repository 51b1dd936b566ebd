import fs from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { ApiObject, App, AppProps, YamlOutputType } from 'cdk8s';
import { WaveChart, Waves } from 'cdk8s-waves';
import { contentsOf, failureOf, scratch } from '../support/charts';
import { command } from '../support/cli';

const [FIRST, SECOND] = ['shop.1001.wave-1.k8s.yaml', 'shop.1002.wave-2.k8s.yaml'];

/** One ConfigMap in each of these waves. */
function synth(outdir: string, waves: number[], { value = 'old', ...props }: AppProps & { value?: string } = {}) {
  const app = new App({ outdir, ...props });
  const chart = new WaveChart(app, 'shop');
  for (const wave of waves) {
    const body = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `c${wave}` }, data: { value } };
    Waves.of(new ApiObject(chart, `c${wave}`, body)).pin(wave);
  }
  app.synth();
}

function synthesised(props?: AppProps): string {
  const out = scratch();
  synth(out, [1, 2], props);
  return out;
}

function edit(file: string, change: (text: string) => string): void {
  fs.writeFileSync(file, change(fs.readFileSync(file, 'utf8')));
}

/** Makes a later call of a file operation fail as the system would. */
function failOn(operation: 'renameSync' | 'writeFileSync' | 'unlinkSync' | 'mkdtempSync', call: number, code: string) {
  const real = fs[operation] as (...args: unknown[]) => never;
  let calls = 0;
  jest.spyOn(fs, operation).mockImplementation((...args: unknown[]) => {
    if (++calls === call) throw Object.assign(new Error(code), { code, errno: -constants.errno[code] });
    return real(...args);
  });
}

let warn: jest.SpyInstance;
beforeEach(() => {
  warn = jest.spyOn(console, 'warn').mockImplementation(() => {});
  jest.spyOn(console, 'error').mockImplementation(() => {});
});
afterEach(() => jest.restoreAllMocks());

describe('a stale bundle goes', () => {
  test.each<[string, (text: string) => string]>([
    ['without its leading ---', (text) => text.replace('---\n', '')],
    ['with blank lines between its comments', (text) => `\n${text.replaceAll('\n#', '\n\n#')}`],
    ['with a byte-order mark and Windows line ends', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ])('%s', (_, format) => {
    const out = synthesised();
    for (const name of [FIRST, SECOND]) edit(join(out, name), format);
    synth(out, [1]);
    expect(fs.readdirSync(out)).toEqual([FIRST]);
  });

  test('if it is a symbolic link, whose target stays', () => {
    const [out, target] = [synthesised(), join(scratch(), 'target.yaml')];
    fs.renameSync(join(out, SECOND), target);
    fs.symlinkSync(target, join(out, SECOND));
    synth(out, [1]);
    expect(fs.readdirSync(out)).toEqual([FIRST]);
    expect(fs.readFileSync(target, 'utf8')).toContain('name: c2');
  });

  test.each([YamlOutputType.FILE_PER_RESOURCE, YamlOutputType.FILE_PER_APP])('after layout %s', (yamlOutputType) => {
    const out = synthesised({ yamlOutputType });
    synth(out, [1]);
    expect(fs.readdirSync(out)).toEqual([FIRST]);
  });

  test("with the app's own ending", () => {
    const out = synthesised({ outputFileExtension: '.prod.yaml' });
    synth(out, [1], { outputFileExtension: '.prod.yaml' });
    expect(fs.readdirSync(out)).toEqual(['shop.1001.wave-1.prod.yaml']);
  });
});

test.each(['hotfix.yaml', 'shop.1002.wave-2.mine.yaml', 'shop.1002.wave-2.k8s copy.yaml', 'application.yaml'])(
  'an edited copy named %s stays, with a warning',
  (name) => {
    const out = synthesised();
    const copy = fs.readFileSync(join(out, SECOND), 'utf8').replace('old', 'mine');
    fs.writeFileSync(join(out, name), copy);
    synth(out, [1]);
    expect(contentsOf(out)).toEqual({ [FIRST]: expect.any(String), [name]: copy });
    expect(warn).toHaveBeenCalledWith(expect.stringContaining(`${name}] copied-bundle`));
  },
);

test('the warning of a copy can be waived on the app', () => {
  const out = synthesised();
  fs.copyFileSync(join(out, SECOND), join(out, 'hotfix.yaml'));
  const app = new App({ outdir: out });
  new ApiObject(new WaveChart(app, 'shop'), 'a', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } });
  Waves.of(app).waive('copied-bundle', 'it is a hot fix');
  warn.mockClear();
  app.synth();
  expect([warn.mock.calls, fs.readdirSync(out).includes('hotfix.yaml')]).toEqual([[], true]);
});

test('split warns of a copy too', async () => {
  const [input, out] = [synthesised(), synthesised()];
  fs.copyFileSync(join(out, SECOND), join(out, 'hotfix.yaml'));
  expect(await command(['split', input, '--out', out])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('hotfix.yaml] copied-bundle'),
  });
  expect(fs.readdirSync(out)).toContain('hotfix.yaml');
});

describe.each([
  ['between two files', 'renameSync', 2, [1, 2]],
  ['before a stale file is removed', 'unlinkSync', 1, [1]],
] as const)('a write that stops %s', (_, operation, call, waves) => {
  function interrupted(): string {
    const out = synthesised();
    failOn(operation, call, 'EIO');
    expect(failureOf(() => synth(out, [...waves], { value: 'new' }))).toContain(`${SECOND}] unwritable-output`);
    jest.mocked(fs[operation]).mockRestore();
    return out;
  }

  test('is refused by apply', async () => {
    const out = interrupted();
    for (const path of [out, join(out, FIRST)]) {
      expect(await command(['apply', path])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('interrupted-write'),
      });
    }
  });

  test('is cleaned up by the next run, but not by a split of another chart', async () => {
    const out = interrupted();
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'other' } });
    await command(['split', '-', '--name', 'other', '--out', out], { input });
    expect((await command(['apply', out])).stderr).toContain('interrupted-write');

    synth(out, [1], { value: 'new' });
    expect(fs.readdirSync(out)).toEqual(['other.1000.wave-0.k8s.yaml', FIRST]);
  });
});

test("a killed run's staging folder goes, and that of a run under way stays", () => {
  const out = synthesised();
  const running = `.cdk8s-waves-${process.ppid}-abc123`;
  for (const name of ['.cdk8s-waves-abc123', '.cdk8s-waves-99999999-abc123', running]) {
    fs.mkdirSync(join(out, name));
    fs.writeFileSync(join(out, name, '0'), 'half');
  }
  synth(out, [1]);
  expect(fs.readdirSync(out)).toEqual([running, FIRST]);
});

test.each([
  ['full', 'writeFileSync', 2, 'ENOSPC', `${SECOND}] unwritable-output: it cannot be written: no space left on device`],
  ['read-only', 'mkdtempSync', 1, 'EROFS', '] unwritable-output: it cannot be written: read-only file system'],
] as const)('a %s disk is named with its file, and nothing changes', (_, operation, call, code, message) => {
  const out = synthesised();
  const before = contentsOf(out);
  failOn(operation, call, code);
  expect(failureOf(() => synth(out, [1, 2], { value: 'new' }))).toContain(message);
  expect(contentsOf(out)).toEqual(before);
  expect(fs.readdirSync(out)).toEqual([FIRST, SECOND]);
});
