// Faults that people committed, each with a sound twin. The README beside them says what each field of a case asks.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { FOREIGN } from '../checks/flux/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import { sharedFile } from '../support/shared';

const GROUPS = ['objects', 'repository', 'flux', 'removal'];
/** Those marked `stretch` that hold too. */
const REACHED = [
  'crd-preserve-unknown-false',
  'postgres-major-bump',
  'sealed-secret-moved',
  'server-side-list-defaults',
  'value-never-read',
];
/** Two of its Applications do deploy one ConfigMap, which the case does not allow for. */
const AMENDED = { 'behind-own-remote-base': { soundMayHave: ['shared-object'] } };

const cases = Object.entries<any>(JSON.parse(readFileSync(sharedFile('fault-cases', 'cases.json'), 'utf8')))
  .filter(([name, { group, stretch }]) => GROUPS.includes(group) && (!stretch || REACHED.includes(name)))
  .map(([name, fields]) => ({ name, ...fields, ...AMENDED[name] }));

async function run(name: string, side: string): Promise<{ status: number; findings: any[] } | undefined> {
  const [folder, root] = [sharedFile('fault-cases', name), scratch()];
  if (!existsSync(`${folder}/${side}`)) return undefined;
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: root });
  const isChange = existsSync(`${folder}/old`);
  git('init', '-qb', 'main');
  git('remote', 'add', 'origin', 'https://git.example.com/platform.git');
  cpSync(`${folder}/${isChange ? 'old' : side}`, root, { recursive: true });
  git('add', '-A');
  git('commit', '-qm', 'first');
  if (isChange) git('rm', '-rq', '.');
  cpSync(`${folder}/${side}`, root, { recursive: true });
  const args = isChange ? ['diff', 'HEAD', root] : ['check', root];
  const { status, stdout } = await command([...args, '--format', 'json'], { env: process.env });
  return { status, findings: JSON.parse(stdout).findings.filter(({ severity }) => severity !== 'info') };
}

test.each(cases)(
  '$name',
  async ({ name, objects = [], certain, mustFail, notEnough = [], soundMayHave = [], ...rules }) => {
    const { mustBe, mustNotBe, mustNotSay } = rules;
    const [broken, sound] = [await run(name, 'broken'), await run(name, 'sound')];
    const ofSound = sound?.findings ?? [];

    expect(ofSound.filter(({ id, severity }) => severity === 'error' || !soundMayHave.includes(id))).toEqual([]);
    const all = [...ofSound, ...(broken?.findings ?? [])];
    expect(all.map(({ id }) => id)).not.toContain(mustNotBe);
    if (mustNotSay) expect(all.map(({ cause, fix }) => `${cause} ${fix}`).join('\n')).not.toContain(mustNotSay);
    if (rules.group === 'flux') expect(all.map(({ cause, fix }) => `${cause} ${fix}`).join('\n')).not.toMatch(FOREIGN);
    if (!broken) return;
    const named = broken.findings
      .filter(({ id }) => ![...notEnough, ...soundMayHave].includes(id) && (!mustBe || mustBe.includes(id)))
      .filter(
        (each) => objects.length === 0 || objects.some((one) => JSON.stringify(each).includes(one.split('/').at(-1))),
      );
    expect(named).not.toEqual([]);
    if (certain || mustFail) expect(broken.status).toBe(1);
  },
);
