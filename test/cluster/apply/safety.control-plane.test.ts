import {
  bundles,
  claim,
  configMap,
  crd,
  deployment,
  handWritten,
  ingress,
  inWave,
  namespace,
  object,
  ordered,
} from '../../cli/apply/objects';
import { applyObjects, exists, getObject, kubectl, waitHealthy, waves } from '../harness';

const schemaOf = (name: string) => getObject('crd', name).spec.versions[0].schema.openAPIV3Schema;

describe('apply', () => {
  test('a missing CRD and a missing namespace stop it before any change, and missing classes are named', async () => {
    const folder = handWritten(
      configMap('first'),
      claim('data'),
      ingress('shop'),
      configMap('nowhere/settings'),
      object('example.com/v1', 'Absent', 'a'),
    );

    const { status, output } = await waves('apply', folder);

    expect(output).toContain('Cluster: test (https://192.0.2.1:6443)');
    expect(output).toContain('missing-crd: the cluster does not serve Absent (example.com/v1)');
    expect(output).toContain('missing-namespace: namespace nowhere does not exist');
    expect(output).toContain('no default StorageClass');
    expect(output).toContain('no default IngressClass');
    expect(status).toBe(1);
    expect(exists('configmap', 'first')).toBe(false);
  });

  test('hand-written waves with a CRD and a Namespace after their users install at the first try', async () => {
    const folder = handWritten(
      object('example.com/v1', 'Late', 'late/one'),
      inWave(1, crd('Late')),
      inWave(2, namespace('late')),
    );

    expect(await waves('apply', folder)).toMatchObject({ status: 0 });
    expect(exists('late', 'one', 'late')).toBe(true);
  });

  test('a field that another manager set is reported, and taken over only on request', async () => {
    const folder = handWritten(
      configMap('calm'),
      configMap('contested', { colour: 'blue' }),
      configMap('disputed', { a: '1', b: '1' }),
    );
    applyObjects(configMap('contested', { colour: 'red' }), configMap('disputed', { a: '2', b: '2' }));

    const { status, output } = await waves('apply', folder);

    expect(output).toMatch(/ConfigMap\/default\/contested: .*conflict with "test": \.data\.colour/);
    expect(output).toMatch(
      /ConfigMap\/default\/disputed: .*2 conflicts[^]*\.data\.a[^]*\.data\.b[^]*--force-conflicts/,
    );
    expect(output).not.toContain('Please review');
    expect(status).toBe(1);
    expect(getObject('configmap', 'contested').data.colour).toBe('red');

    expect(await waves('apply', folder, '--force-conflicts')).toMatchObject({ status: 0 });
    expect(getObject('configmap', 'contested').data.colour).toBe('blue');
  });

  test('an object that plain kubectl apply installed is taken over, and loses the fields that the bundle does not have', async () => {
    kubectl(['apply', '--filename=-'], configMap('adopted', { kept: '1', dropped: '1' }));

    expect(await waves('apply', handWritten(configMap('adopted', { kept: '1' })))).toMatchObject({ status: 0 });
    expect(getObject('configmap', 'adopted').data).toEqual({ kept: '1' });
  });

  test('but a value that differs from that of plain kubectl apply is a conflict, until it is adopted', async () => {
    kubectl(['apply', '--filename=-'], configMap('differing', { kept: '1', dropped: '1' }));
    const folder = handWritten(configMap('differing', { kept: '2' }));

    expect(await waves('apply', folder)).toMatchObject({ status: 1, output: expect.stringContaining('--adopt') });
    expect(await waves('apply', folder, '--adopt')).toMatchObject({ status: 0 });
    expect(getObject('configmap', 'differing').data).toEqual({ kept: '2' });
  });

  test('rules that the cluster aggregates into a ClusterRole are no conflict on the second run', async () => {
    const aggregationRule = {
      clusterRoleSelectors: [{ matchLabels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } }],
    };
    const folder = handWritten(
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'gathered', { aggregationRule, rules: [] }),
    );

    expect(await waves('apply', folder)).toMatchObject({ status: 0 });
    expect(await waves('apply', folder)).toMatchObject({ status: 0 });
    expect(getObject('clusterrole', 'gathered').rules.length).toBeGreaterThan(0);
  });

  test("a rejection ends the run at once, names each object and shows no Secret's value", async () => {
    const secret = object('v1', 'Secret', 'pin', { stringData: { pin: 918273 } });
    const misspelt = { ...deployment('typo'), spec: { ...deployment('typo').spec, replikas: 2 } };
    const invalid = object('v1', 'Service', 'web', { spec: { ports: [{ port: 70000 }] } });

    const { status, output } = await waves(
      'apply',
      handWritten(secret, misspelt, invalid, inWave(1, configMap('after-rejection'))),
      '--timeout=1h',
    );

    expect(output).toMatch(/Secret\/default\/pin: .*\(hidden\)/);
    expect(output).toMatch(/Deployment\/default\/typo: .*replikas/);
    expect(output).toMatch(/Service\/default\/web: .*is invalid/);
    expect(output).not.toContain('918273');
    expect(status).toBe(1);
    expect(exists('configmap', 'after-rejection')).toBe(false);
  });

  test('a dry run changes nothing, says what it could not check, and finds what the server would reject', async () => {
    const good = [
      namespace('dry'),
      configMap('dry/inside'),
      configMap('outside'),
      crd('Dry'),
      object('example.com/v1', 'Dry', 'one'),
    ];

    const passed = await waves('apply', handWritten(...good), '--dry-run');
    const failed = await waves('apply', handWritten(...good, inWave(3, configMap('Upper_Case'))), '--dry-run');

    expect(passed.output).toContain('ConfigMap/dry/inside (not checked: its namespace does not exist yet)');
    expect(passed.output).toContain('Dry/default/one (not checked: its kind is not served yet)');
    expect(failed.output).toMatch(/would reject ConfigMap\/default\/Upper_Case/);
    expect([passed.status, failed.status]).toEqual([0, 1]);
    expect([exists('namespace', 'dry'), exists('configmap', 'outside'), exists('crd', 'drys.example.com')]).toEqual([
      false,
      false,
      false,
    ]);
  });
});

describe("someone else's CRD", () => {
  test.each([
    ['Before', false],
    ['After', true],
  ])('installed %s ours survives a forced apply and a delete', async (kind, oursFirst) => {
    const name = crd(kind).metadata.name;
    const folder = bundles(
      { chart: 'edge', wave: -1, objects: [crd(kind, 'compact')] },
      { chart: 'edge', wave: 0, objects: [object('example.com/v1', kind, 'one', { spec: { size: 1 } })] },
    );
    if (oursFirst) expect(await waves('apply', folder)).toMatchObject({ status: 0 });
    applyObjects(crd(kind));
    const theirs = schemaOf(name);

    const applied = await waves('apply', folder, '--force-conflicts');
    expect(applied).toMatchObject({
      status: 0,
      output: expect.stringContaining(`CustomResourceDefinition/${name}: the cluster's own is kept`),
    });
    expect(exists(name, 'one')).toBe(true);

    const deleted = await waves('delete', folder, '--yes', '--delete-crds', '--delete-custom-resources');
    expect(deleted).toMatchObject({ status: 0, output: expect.stringContaining('someone else installed') });
    expect(exists(name, 'one')).toBe(false);
    expect(schemaOf(name)).toEqual(theirs);
  });

  test('is told apart from ours that plain kubectl installed, which is updated', async () => {
    const ours = crd('Plain', 'compact');
    kubectl(['apply', '--filename=-'], ours);
    await waitHealthy('crd', ours.metadata.name);
    ours.spec.names.shortNames = ['pl'];

    expect(await waves('apply', handWritten(ours))).toMatchObject({ status: 0 });
    expect(getObject('crd', ours.metadata.name).spec.names.shortNames).toEqual(['pl']);
  });
});

describe('delete', () => {
  test('keeps claims, CRDs and namespaces until each is asked for, and a namespace as long as it holds a claim', async () => {
    const folder = bundles(
      { chart: 'shop', wave: -1, objects: [namespace('shop'), crd('Basket', 'compact')] },
      { chart: 'shop', wave: 0, objects: [configMap('shop/settings'), object('example.com/v1', 'Basket', 'shop/one')] },
      { chart: 'shop', wave: 9, last: true, objects: [ordered({ slow: true }, claim('shop/data'))] },
    );
    const present = () =>
      [
        ['configmap', 'settings'],
        ['pvc', 'data'],
        ['crd', 'baskets.example.com'],
        ['namespace', 'shop'],
      ]
        .filter(([kind, name]) => exists(kind, name, 'shop'))
        .map(([kind]) => kind);
    expect((await waves('apply', folder)).output).toMatch(/Still pending.*\n {2}PersistentVolumeClaim\/shop\/data/);

    expect(await waves('delete', folder, '--dry-run')).toMatchObject({
      status: 0,
      output: expect.stringContaining('ConfigMap/shop/settings'),
    });
    expect(present()).toEqual(['configmap', 'pvc', 'crd', 'namespace']);

    expect(await waves('delete', folder, '--yes')).toMatchObject({ status: 0 });
    expect(present()).toEqual(['pvc', 'crd', 'namespace']);

    expect(
      (await waves('delete', folder, '--yes', '--delete-namespaces', '--delete-crds', '--delete-custom-resources'))
        .output,
    ).toContain('Namespace/shop: claim data would go with it');
    expect(present()).toEqual(['pvc', 'namespace']);

    expect(await waves('delete', folder, '--yes', '--delete-namespaces', '--delete-claims')).toMatchObject({
      status: 0,
    });
    expect(present()).toEqual([]);
  });

  test('leaves an earlier wave alone while a finalizer holds a later one', async () => {
    const held = configMap('held');
    held.metadata.finalizers = ['example.com/clean-up'];
    const folder = handWritten(configMap('operator'), inWave(1, held));
    await waves('apply', folder);

    const { status, output } = await waves('delete', folder, '--yes', '--timeout=1s');

    expect(output).toContain('ConfigMap/default/held: held by finalizers: example.com/clean-up');
    expect(status).toBe(1);
    expect(exists('configmap', 'operator')).toBe(true);
  });
});
