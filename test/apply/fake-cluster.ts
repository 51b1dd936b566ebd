import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/charts';
import { cli } from '../support/cli';

export interface Scenario {
  /** The context's namespace. Every namespace exists, except those whose name starts with `absent`. */
  namespace?: string;
  /** Every object is there from the start. */
  installed?: boolean;
  /** By object name, the status at each look. The last repeats, and null means gone. Workloads are otherwise healthy at once. */
  statuses?: Record<string, (object | null)[]>;
  failures?: { verb: string; name?: string; stderr: string; times?: number }[];
  /** What `kubectl get KIND` finds. */
  lists?: Record<string, object[]>;
}

/** Runs the real command with nothing on PATH but a fake kubectl. */
export function runWithFakeKubectl(args: string[], scenario: Scenario = {}, nodeOptions = '', input?: string) {
  const folder = scratch();
  writeFileSync(join(folder, 'scenario.json'), JSON.stringify(scenario));
  writeFileSync(join(folder, 'calls.jsonl'), '');
  writeFileSync(
    join(folder, 'kubectl'),
    `#!${process.execPath}\nrequire(${JSON.stringify(join(__dirname, 'fake-kubectl.js'))});\n`,
    { mode: 0o755 },
  );
  const result = cli(args, {
    input,
    env: { PATH: folder, FAKE_KUBECTL: folder, KUBERNETES_SERVICE_HOST: '', NODE_OPTIONS: nodeOptions },
  });
  const calls: { verb: string; args: string[]; names: string[]; objects: any[] }[] = readFileSync(
    join(folder, 'calls.jsonl'),
    'utf8',
  )
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  const summarise = (verbs: string[]) =>
    calls
      .filter(({ verb, names }) => verbs.includes(verb) && names.length > 0)
      .map(({ verb, names }) => `${verb} ${names.join(' ')}`);
  return {
    ...result,
    calls,
    changes: summarise(['apply', 'create', 'delete']),
    trace: summarise(['apply', 'create', 'delete', 'get']),
  };
}
