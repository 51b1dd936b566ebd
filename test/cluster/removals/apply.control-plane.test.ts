import { bundlesOf, UNDER_APPLY } from '../../change/removals/apply';
import { foretold } from '../../change/removals/table';
import { applyObjects, createNamespace, install, waves } from '../harness';
import { object } from '../../input/files/support';
import { Observer } from './observe';

beforeAll(() => {
  const lazily = { provisioner: 'example.com/none', volumeBindingMode: 'WaitForFirstConsumer' };
  applyObjects(...['slow', 'fast'].map((name) => object('storage.k8s.io/v1', 'StorageClass', name, lazily)));
});

test.each(UNDER_APPLY)('diff foretells what apply --prune does when $change', async (row) => {
  const [old, now] = [bundlesOf(row, false), bundlesOf(row, true)];
  createNamespace(row.namespace);
  await install(old, `--namespace=${row.namespace}`);
  const observer = await Observer.of([row]);

  const { status, output } = await waves('apply', now, '--prune', `--namespace=${row.namespace}`);
  observer.look();

  expect({ status, output }).toMatchObject({ status: Object.values(row.fates).includes('refused') ? 1 : 0 });
  expect(observer.fatesIn(row)).toEqual(row.fates);
  expect(await foretold(row, old, now)).toEqual(row.fates);
});
