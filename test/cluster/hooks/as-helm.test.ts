// Real Helm and `apply` install and upgrade the same charts, each in a namespace of its own.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { CLUSTER_STATE, createNamespace, eventually, listObjects, startProcess, waves } from '../harness';
import { immutableChart, orderedJobsChart, prepareNode, shopChart, takeDiary, valuesFile } from './charts';

jest.setTimeout(240_000);
beforeAll(prepareNode);

/** The objects that the chart has left, and the versions that its servers' pods run once they have settled. */
async function stateOf(namespace: string): Promise<string[]> {
  const objects = listObjects('configmaps,deployments,statefulsets,jobs', namespace, 'version');
  const servers = objects.filter(({ spec }) => spec?.replicas);
  const pods = await eventually(() => {
    const running = listObjects('pods', namespace, 'app').filter(({ metadata }) => !metadata.deletionTimestamp);
    const versions = running.map(
      ({ metadata, spec }) => `${metadata.labels.app} runs ${spec.containers[0].env[0].value}`,
    );
    const wanted = servers.map(({ metadata }) => `${metadata.name} runs ${metadata.labels.version}`);
    expect(versions.toSorted()).toEqual(wanted.sort());
    expect(running.filter(({ status }) => status.phase !== 'Running')).toEqual([]);
    return versions.sort();
  });
  return [...objects.map(({ kind, metadata }) => `${kind}/${metadata.name}=${metadata.labels.version}`), ...pods];
}

/** Returns a function that takes both installs of the chart to some values, and expects the same of both. */
function twins(name: string, chart: string) {
  const [ofHelm, ours] = [`${name}-helm`, `${name}-waves`];
  [ofHelm, ours].forEach(createNamespace);
  const out = mkdtempSync(join(CLUSTER_STATE, 'bundles-'));
  const outcomeIn = async (namespace: string, status: number | null) => ({
    succeeded: status === 0,
    diary: takeDiary(namespace),
    state: await stateOf(namespace),
  });
  const byHelm = async (values: string) => {
    const flags = [`--namespace=${ofHelm}`, `--values=${values}`, '--timeout=100s'];
    return outcomeIn(ofHelm, await startProcess('helm', ['upgrade', '--install', name, chart, ...flags]).exited);
  };
  const byApply = async (values: string) => {
    const flags = [`--helm-chart=${chart}`, `--helm-release=${name}`, `--helm-values=${values}`, `--namespace=${ours}`];
    expect(await waves('split', ...flags, `--name=${name}`, `--out=${out}`)).toMatchObject({ status: 0 });
    const { status, output } = await waves('apply', out, '--timeout=100s');
    return { output, ...(await outcomeIn(ours, status)) };
  };
  return async (values: object) => {
    const file = valuesFile(values);
    const [expected, found] = await Promise.all([byHelm(file), byApply(file)]);
    // With the output on both sides, a difference is shown beside it.
    expect(found).toEqual({ ...expected, output: found.output });
    return { ...found, ran: found.diary.flatMap((line) => /^start (\S+)/.exec(line)?.[1] ?? []) };
  };
}

test.concurrent('the hooks run in the same order, and a failed migration leaves version one running', async () => {
  const goTo = twins('shop', shopChart());
  expect(await goTo({ version: 'one' })).toMatchObject({ succeeded: true, ran: ['create', 'announce', 'migrate'] });

  expect(await goTo({ version: 'two', failing: 'migrate' })).toMatchObject({
    succeeded: false,
    ran: ['back-up', 'announce', 'migrate'],
    state: ['ConfigMap/settings=one', 'Deployment/web=one', 'Job/announce=two', 'web runs one'],
  });

  expect(await goTo({ version: 'two' })).toMatchObject({
    succeeded: true,
    ran: ['back-up', 'announce', 'migrate', 'announce'],
    state: expect.arrayContaining(['ConfigMap/settings=two', 'web runs two']),
  });
});

test.concurrent('five Jobs run one by one, and a failed one stops the rest and the hooked worker', async () => {
  const goTo = twins('ordered', orderedJobsChart());
  expect(await goTo({ version: 'one' })).toMatchObject({
    succeeded: true,
    ran: ['db-check', 'store-init', 'store-migrate', 'db-init', 'add-user'],
  });

  expect(await goTo({ version: 'two', failing: 'store-init' })).toMatchObject({
    succeeded: false,
    ran: ['db-check', 'store-init'],
    state: expect.arrayContaining(['Job/store-init=two', 'web runs two', 'worker runs one']),
  });
});

test.concurrent('a pre-upgrade Job deletes a StatefulSet that cannot be changed in place', async () => {
  const goTo = twins('immutable', immutableChart());
  expect(await goTo({ version: 'one' })).toMatchObject({ succeeded: true, ran: [] });

  expect(await goTo({ version: 'two' })).toMatchObject({
    succeeded: true,
    ran: ['clear'],
    state: expect.arrayContaining(['broker runs two']),
  });
});
