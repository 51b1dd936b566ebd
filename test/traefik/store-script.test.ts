import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describeOnLinux, FakePod, PRIVATE_KEY, storeWith, until } from './fake-pod';

const GOOD = storeWith(['shop.example.com', 'example.com,www.example.com']);
const OTHER = storeWith(['shop.example.com']);
const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

async function podWith(store: string): Promise<FakePod> {
  const pod = new FakePod();
  writeFileSync(pod.store, store);
  await pod.start();
  return pod;
}

describeOnLinux('starting and stopping', () => {
  test('the first start makes a private, empty store, passes the flags on untouched, and says nothing', async () => {
    const pod = new FakePod();

    await pod.start('--a=$(b) *');

    expect([pod.starts(), pod.loaded()]).toEqual([['600 --a=$(b) *'], '']);
    expect([await pod.stop(), pod.log]).toEqual([0, '']);
  });

  test("fsGroup's mode is undone", async () => {
    const pod = new FakePod();
    writeFileSync(pod.store, GOOD);
    chmodSync(pod.store, 0o660);

    await pod.start();

    expect([pod.starts(), pod.loaded()]).toEqual([['600'], GOOD]);
  });

  test("Traefik's exit status is the container's", async () => {
    const pod = await podWith(GOOD);

    writeFileSync(join(pod.folder, 'crash'), '');

    expect(await pod.exited).toBe(7);
  });

  test('Traefik stops even if the first signal is lost, as one is just after the fork', async () => {
    const pod = await podWith(GOOD);
    writeFileSync(join(pod.folder, 'lose-a-signal'), '');

    expect([await pod.stop(), pod.read(join(pod.folder, 'lose-a-signal'))]).toEqual([0, undefined]);
  });

  test('a store that cannot be checked is left alone, and Traefik does not start', async () => {
    const pod = new FakePod();
    writeFileSync(pod.store, GOOD);
    rmSync(join(pod.folder, 'validate.awk'));

    await pod.start();

    expect([await pod.exited, pod.starts(), pod.read()]).toEqual([1, [], GOOD]);
  });
});

describeOnLinux('recovery', () => {
  test.each([
    ['truncated', GOOD.slice(0, -40)],
    ['a lone newline', '\n'],
    ['holed with zeros', GOOD.replace(PRIVATE_KEY, '\0'.repeat(PRIVATE_KEY.length))],
    ['followed by zeros', `${GOOD}\0\0\0\0`],
    ['empty', ''],
    ['missing', undefined],
  ])('a store that is %s gives way to what the first pod last wrote', async (_, damaged) => {
    const pod = new FakePod();
    await pod.start();
    writeFileSync(pod.store, GOOD);
    await until(() => pod.read(`${pod.store}.last-good`) === GOOD);
    if (damaged === undefined) rmSync(pod.store);
    else writeFileSync(pod.store, damaged);
    await pod.stop();

    await pod.start();
    await pod.stop();

    expect(pod.loaded()).toBe(GOOD);
    expect(pod.beside('damaged-')).toEqual(damaged ? [damaged] : []);
    expect(pod.log).toContain('restored the last good copy');
    expect(pod.log).not.toContain(PRIVATE_KEY);
  });

  test('a write just before the pod stops is in the good copy', async () => {
    const pod = await podWith(OTHER);

    writeFileSync(pod.store, GOOD);
    await pod.stop();

    expect(pod.beside('last-good')).toEqual([GOOD]);
  });

  test('with no good copy, Traefik starts afresh and the log says so', async () => {
    const pod = new FakePod();
    writeFileSync(pod.store, '{"acme"');
    writeFileSync(`${pod.store}.last-good`, '{');

    await pod.start();
    await pod.stop();

    expect([pod.loaded(), pod.beside('damaged-')]).toEqual(['', ['{"acme"']]);
    expect(pod.log).toContain('there is no good copy');
  });
});

describeOnLinux('replacing', () => {
  test('Traefik restarts on the new store, and the old one is kept', async () => {
    const pod = await podWith(GOOD);

    const { status, stdout } = pod.replace(sha256(GOOD), OTHER);
    await until(() => pod.starts().length === 2);

    expect([status, pod.read(stdout.trim())]).toEqual([0, GOOD]);
    expect([pod.loaded(), pod.beside('last-good')]).toEqual([OTHER, [OTHER]]);
  });

  test.each([
    ['an upload that was cut off', sha256(GOOD), OTHER.slice(0, 200), 'incomplete'],
    ['a store that Traefik has written since', sha256(OTHER), OTHER, 'has changed'],
  ])('%s changes nothing', async (_, checksum, upload, message) => {
    const pod = await podWith(GOOD);

    expect(pod.replace(checksum, upload)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
    expect([pod.read(), pod.starts().length, pod.beside('upload')]).toEqual([GOOD, 1, []]);
  });

  test.each([
    ['finishes', GOOD, OTHER],
    ['drops, once the store has moved on,', OTHER, GOOD],
  ])('the next pod %s what a dead one had accepted', async (_, base, loaded) => {
    const pod = new FakePod();
    writeFileSync(pod.store, GOOD);
    writeFileSync(`${pod.store}.replace-${sha256(base)}`, OTHER);

    await pod.start();

    expect([pod.loaded(), pod.beside('replace')]).toEqual([loaded, []]);
  });
});

describeOnLinux('the validator', () => {
  /** Those of the inputs that it calls valid. One shell runs them all, since starting a process from jest is slow. */
  function valid(inputs: string[]): string[] {
    const { folder, env } = new FakePod();
    inputs.forEach((input, index) => writeFileSync(join(folder, String(index)), input));
    const script = `for n in $(seq 0 ${inputs.length - 1}); do LC_ALL=C awk -f validate.awk <$n; done`;
    const { stdout } = spawnSync('sh', ['-c', script], { cwd: folder, env, encoding: 'utf8' });
    const verdicts = stdout.match(/^(valid|damaged)$/gm)!;
    expect(verdicts).toHaveLength(inputs.length);
    return inputs.filter((_, index) => verdicts[index] === 'valid');
  }

  function parses(json: string): boolean {
    try {
      return JSON.parse(json) !== undefined;
    } catch {
      return false;
    }
  }

  test('accepts good stores', () => {
    const empty = '{"acme":{"Account":null,"Certificates":null}}';
    const stores = ['{}', empty, JSON.stringify(JSON.parse(GOOD)), `${GOOD}\n`.replaceAll('\n', '\r\n')];

    expect(valid(stores)).toEqual(stores);
  });

  test('refuses what Traefik cannot decode', () => {
    const stores = [
      'null',
      '[]',
      '{}{}',
      '{"acme":null}',
      '{"acme":{"Certificates":{}}}',
      '{"acme":{"Certificates":[null]}}',
      '{"acme":{"Account":"x"}}',
      '{"acme":{"Certificates":[{"key":"not base64"}]}}',
      '{"acme":{"Certificates":[{"domain":{"sans":"a"}}]}}',
      '{"acme":{},}',
    ];

    expect(valid(stores)).toEqual([]);
  });

  test('refuses a store that is cut anywhere', () => {
    const lengths = fc.sample(fc.nat(GOOD.length - 1), { seed: 1, numRuns: 50 });

    expect(valid(lengths.map((length) => GOOD.slice(0, length)))).toEqual([]);
  });

  test('agrees with JSON.parse on fields that Traefik does not know, intact and with one character changed', () => {
    const edit = fc.option(fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom('', ...'{}[],:"\\ 0-.e\n')), { freq: 4 });
    const cases = fc.tuple(fc.jsonValue({ maxDepth: 3 }), fc.constantFrom(0, 2), edit);
    const stores = fc.sample(cases, { seed: 1, numRuns: 200 }).map(([value, indent, change]) => {
      const json = JSON.stringify([value], undefined, indent);
      const at = change ? change[0] % json.length : 0;
      return `{"acme":{"other":${change ? json.slice(0, at) + change[2] + json.slice(at + change[1]) : json}}}`;
    });

    expect(valid(stores)).toEqual(stores.filter(parses));
  });
});
