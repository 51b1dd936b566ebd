import { join } from 'node:path';
import { ApiObject, App } from 'cdk8s';
import type * as Library from 'cdk8s-waves';

/** What version 0.1.0 wrote for `addReleasedPlatform`. It is never written again. */
export const RELEASED_DIST = join(__dirname, '..', 'fixtures', 'argo-cd', 'released');

/** An app of apps that deletes whatever it can: every child prunes, and takes its objects along when it goes. */
export function addReleasedPlatform(library: typeof Library, app: App) {
  const root = new library.ArgoCdAppOfApps(new library.WaveChart(app, 'bootstrap'), 'root', {
    namespace: 'gitops',
    repoUrl: 'http://127.0.0.1:9418/platform.git',
    path: 'dist',
    defaults: { prune: true, selfHeal: true, cascadeDelete: true },
  });
  library.Waves.of(root).waive('unordered-children', 'the cluster has the health check');
  const chart = (name: string, ...dependencies: Library.WaveChart[]) => {
    const added = new library.WaveChart(app, name, { namespace: name });
    added.addDependency(...dependencies);
    const add = (apiVersion: string, kind: string, rest: object = {}) =>
      new ApiObject(added, kind, { apiVersion, kind, metadata: { name }, ...rest });
    add('v1', 'Namespace');
    add('v1', 'ConfigMap', { data: { chart: name } });
    const template = { metadata: { labels: { name } }, spec: { containers: [{ name, image: 'example.com/none' }] } };
    add('apps/v1', 'Deployment', { spec: { replicas: 0, selector: { matchLabels: { name } }, template } });
    return added;
  };
  const base = chart('base');
  chart('shop', base);
  chart('blog');
  return { root, base, chart };
}
