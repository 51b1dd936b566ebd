// What the manual shows and `npm test` cannot run: a shell's command lines, and samples that need helm.
import { execFileSync } from 'node:child_process';
import { blocksOf, commandsFor, folderFor, PAGES, typeLine } from '../support/manual';
import { runProgram } from '../support/programs';

const offline = (page: string) => commandsFor('offline', page);

/** A checkout whose one commit is also its remote's main branch. */
function checkoutFor(page: string): string {
  const cwd = folderFor(page);
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const line of ['init -q', 'add -A', 'commit -q -m start', 'update-ref refs/remotes/origin/main HEAD']) {
    execFileSync('git', [...identity, ...line.split(' ')], { cwd });
  }
  return cwd;
}

test.each(PAGES.filter((page) => offline(page).length > 0))('the commands of %s do what it shows', (page) => {
  const folder = checkoutFor(page);
  for (const { line, shown, fails } of offline(page)) {
    const { status, output } = typeLine(line, folder, { KUBECONFIG: '/dev/null' });
    expect({ line, status, output }).toMatchObject({ status: fails ? 1 : 0 });
    // A page may leave lines out, but shows none that is not printed.
    expect(output.split('\n')).toEqual(expect.arrayContaining(shown.filter((text) => text.trim() !== '...')));
  }
});

const WITH_HELM = PAGES.flatMap((page) => blocksOf(page, 'ts')).filter(({ code }) => code.includes('fromHelmChart'));

test.each(WITH_HELM)('the sample at $page:$line synthesises', ({ page, code }) => {
  expect(() => runProgram(code, folderFor(page))).not.toThrow();
});
