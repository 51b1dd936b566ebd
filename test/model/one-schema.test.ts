// check and diff judge a resource by the same CRD: the one that the cluster will have.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileOf } from '../checks/support';
import { repositoryWith } from '../input/repository/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import { annotated, at, deployment, labelled, widget, widgetCrd } from '../support/objects';

const withSchema = (openAPIV3Schema: object) =>
  widgetCrd({ versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }] });
const size = { type: 'string', enum: ['a', 'b'], 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] };
const full = withSchema({ type: 'object', properties: { spec: { type: 'object', properties: { size } } } });
const open = withSchema({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
const skipped = (crd: object) => annotated(crd, { 'argocd.argoproj.io/hook': 'Skip' });
const sized = (value: string) => at(1, { ...widget('w'), spec: { size: value } });

test.each([
  ['a compact one', labelled(open, { 'cdk8s-waves/compact-crd': 'true' })],
  ['one that is never applied', skipped(open)],
])("the cluster's CRD stands in for %s", async (_, own) => {
  const [old, changed, invalid] = ['a', 'b', 'c'].map((value) => fileOf([own, sized(value)]));
  const crds = `--crds=${fileOf([full])}`;

  expect((await command(['check', invalid, crds])).stdout).toContain('schema-violation');
  expect((await command(['diff', old, changed, crds])).stdout).toContain('rejected-update');

  const splitting = async (value: string) => {
    const files = {
      '.cdk8s-waves.yaml': 'crds: [.cluster/a.yaml]\n',
      '.cluster/a.yaml': [full],
      'shop/a.yaml': [own, sized(value)],
    };
    const out = scratch();
    const { stderr } = await command(['split', repositoryWith(files), '--out', out]);
    return (
      stderr +
      readdirSync(out)
        .map((name) => readFileSync(join(out, name), 'utf8'))
        .join('')
    );
  };
  expect(await splitting('c')).toContain('schema-violation');
  expect(await splitting('a')).toContain('kind: CustomResourceDefinition');
});

test('a CRD that is never applied judges nothing', async () => {
  expect(await command(['check', fileOf([full, sized('c')])])).toMatchObject({ status: 1 });
  expect(await command(['check', fileOf([skipped(full), sized('c')])])).toMatchObject({ status: 0 });
});

test('a CRD that is never applied does not decide the scope of its kind', async () => {
  const widgets = ['a', 'b'].map((namespace) => ({ ...widget('w'), metadata: { name: 'w', namespace } }));
  const input = [widgetCrd(), skipped(widgetCrd({ scope: 'Cluster' })), ...widgets];
  expect(await command(['check', fileOf(input)])).toMatchObject({ status: 0 });
});

test('check knows every list key of a container that diff compares by', async () => {
  const ports = ['a', 'b'].map((name) => ({ name, containerPort: 80 }));
  const web = deployment('web', { containers: [{ name: 'web', image: 'web', ports }] });
  expect((await command(['check', fileOf([web])])).stdout).toMatch(/repeated-entry: .*ports of .* "80\/TCP" twice/);
});
