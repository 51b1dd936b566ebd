import { ApiObject } from 'cdk8s';
import { ArgoCdProject } from 'cdk8s-waves';
import { failureOf, only, waveOf } from '../../support/charts';
import { GIT } from '../support';
import { platform, synthesise } from './platform';

jest.spyOn(console, 'warn').mockImplementation();

describe('a chart with a project of its own', () => {
  function withProject() {
    const built = platform();
    const project = new ArgoCdProject(built.chart('projects'), 'retail', {
      argoCd: built.argoCd,
      sourceRepos: [GIT],
      destinations: [{ namespace: 'shop' }],
    });
    const shop = built.chart('shop');
    built.root.configure(shop, { project });
    return { ...built, shop };
  }

  test('comes after the chart that holds the project', () => {
    const children = synthesise(withProject().app).selectedBy('root');
    expect(only(children, 'Application', 'root-shop').spec.project).toBe('retail');
    expect(waveOf(children, 'Application', 'root-shop')).toBeGreaterThan(
      waveOf(children, 'Application', 'root-projects'),
    );
  });

  test('is refused the kinds and namespaces that the project forbids', () => {
    const { app, shop } = withProject();
    new ApiObject(shop, 'role', {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'wide' },
    });
    new ApiObject(shop, 'stray', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'stray', namespace: 'kube-system' },
    });
    const message = failureOf(() => app.synth());
    expect(message).toContain(
      '[shop] forbidden-by-project: project retail does not permit the kind of ClusterRole/wide',
    );
    expect(message).toContain('does not permit the namespace of ConfigMap/kube-system/stray');
  });
});
