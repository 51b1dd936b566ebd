// Stands in for kubectl. It answers from scenario.json and appends each call to calls.jsonl, which is also all its memory.
const { appendFileSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

const folder = process.env.FAKE_KUBECTL;
const scenario = JSON.parse(readFileSync(join(folder, 'scenario.json'), 'utf8'));
const earlier = readFileSync(join(folder, 'calls.jsonl'), 'utf8')
  .split('\n')
  .slice(0, -1)
  .map((line) => JSON.parse(line));
const args = process.argv.slice(2);
const [verb, ...operands] = args.filter((arg) => !arg.startsWith('-'));
const objects = args.includes('--filename=-')
  ? readFileSync(0, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
  : [];
const nameOf = ({ metadata }) => metadata.name ?? `${metadata.generateName}x7k2p`;
appendFileSync(join(folder, 'calls.jsonl'), `${JSON.stringify({ verb, args, names: objects.map(nameOf), objects })}\n`);

const KINDS = [
  'v1 false Namespace',
  'v1 true ConfigMap',
  'v1 true Secret',
  'v1 true ServiceAccount',
  'v1 true PersistentVolumeClaim',
  'apps/v1 true Deployment',
  'batch/v1 true Job',
  'networking.k8s.io/v1 true Ingress',
  'policy/v1 true PodDisruptionBudget',
  'argoproj.io/v1alpha1 true Application',
  'cert-manager.io/v1 true Issuer',
  'apiextensions.k8s.io/v1 false CustomResourceDefinition',
  'admissionregistration.k8s.io/v1 false ValidatingWebhookConfiguration',
];
const READY = {
  Deployment: { observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1 },
  Job: { conditions: [{ type: 'Complete' }] },
};

const callsOn = (name, ...verbs) => earlier.filter((call) => verbs.includes(call.verb) && call.names.includes(name));
const printList = (items) =>
  items.length > 0 && console.log(JSON.stringify(items.length === 1 ? items[0] : { kind: 'List', items }));

function fails(name) {
  const failure = scenario.failures?.find(
    (one) => one.verb === verb && one.name === name && callsOn(name, verb).length < (one.times ?? Infinity),
  );
  if (!failure) return false;
  console.error(failure.stderr);
  process.exitCode = 1;
  return true;
}

function live(reference) {
  const name = nameOf(reference);
  const last = callsOn(name, 'apply', 'create', 'delete').at(-1);
  const body = last
    ? last.verb !== 'delete' && last.objects[last.names.indexOf(name)]
    : scenario.installed && reference;
  const statuses = scenario.statuses?.[name] ?? [READY[reference.kind] ?? {}];
  const looks = callsOn(name, 'get').filter((call) => earlier.indexOf(call) > earlier.indexOf(last)).length;
  const status = statuses[Math.min(looks, statuses.length - 1)];
  return body && status ? [{ ...body, metadata: { ...body.metadata, name, generation: 2 }, status }] : [];
}

if (verb === 'config') {
  const name = args.find((arg) => arg.startsWith('--context='))?.slice('--context='.length) ?? 'current';
  const config = {
    contexts: [{ name, context: { namespace: scenario.namespace } }],
    clusters: [{ cluster: { server: 'https://fake.invalid' } }],
  };
  if (!fails()) console.log(JSON.stringify(config));
} else if (verb === 'api-versions') {
  if (!fails()) console.log(KINDS.map((row) => row.split(' ')[0]).join('\n'));
} else if (verb === 'api-resources') {
  console.log(KINDS.map((row) => `plural  ${row}`).join('\n'));
  fails();
} else if (verb !== 'get') {
  for (const body of objects.filter((one) => !fails(nameOf(one)))) {
    const group = body.apiVersion.includes('/') ? `.${body.apiVersion.split('/')[0]}` : '';
    console.log(`${body.kind.toLowerCase()}${group}/${nameOf(body)}`);
  }
} else if (objects.length > 0) {
  printList(objects.filter((one) => !fails(nameOf(one))).flatMap(live));
} else if (operands[0] === 'namespaces') {
  if (!fails())
    printList(
      operands
        .slice(1)
        .filter((name) => !name.startsWith('absent'))
        .map((name) => ({ metadata: { name } })),
    );
} else {
  printList(scenario.lists?.[operands[0]] ?? []);
}
