import { execFile, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const FIELDS = [
  'metadata.namespace',
  'metadata.name',
  'status.phase',
  'spec.restartPolicy',
  'spec.containers[0].command[2]',
];

/**
 * Stands in for a kubelet on a control plane alone. A pod whose script is `hang` never starts, one with `false` fails,
 * and any other is ready, or has succeeded. Returns the pods so far, as `namespace/name`.
 */
export function writePodStatuses(): Set<string> {
  const seen = new Set<string>();
  const template = `${FIELDS.map((field) => `{.${field}}`).join('|')}{"\\n"}`;
  const watch = spawn('kubectl', ['get', 'pods', '--all-namespaces', '--watch', `--output=jsonpath=${template}`]);
  afterAll(() => void watch.kill());
  createInterface(watch.stdout).on('line', (line) => {
    const [namespace, name, phase, restartPolicy, script] = line.split('|');
    if (seen.has(`${namespace}/${name}`) || phase !== 'Pending') return;
    seen.add(`${namespace}/${name}`);
    if (script === 'hang') return;
    const ready = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    const status = restartPolicy === 'Always' ? ready : { phase: script === 'false' ? 'Failed' : 'Succeeded' };
    const patch = ['--subresource=status', '--type=merge', `--patch=${JSON.stringify({ status })}`];
    execFile('kubectl', ['patch', 'pod', name, `--namespace=${namespace}`, ...patch], () => undefined);
  });
  return seen;
}
