import { command } from '../support/cli';

/** What `diff` foretells: each fate by `Kind/name`, the reasons, and the warnings and errors. */
export async function diff(before: string, after: string) {
  const { status, stdout } = await command(['diff', before, after, '--format=json'], { env: process.env });
  const { changes, ownerMoves, findings } = JSON.parse(stdout);
  const entries = [...changes, ...ownerMoves].filter(({ fate }) => fate);
  return {
    status,
    fates: Object.fromEntries(entries.map(({ object: { kind, name }, fate }) => [`${kind}/${name}`, fate])),
    reasons: entries.flatMap(({ because }) => because ?? []),
    found: findings
      .filter(({ severity }) => severity !== 'info')
      .map(({ severity, id, object: its }) => `${severity} ${id} ${its?.kind}/${its?.name}`),
  };
}
