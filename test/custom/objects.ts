import { object } from '../checks/objects';

const ANYWHERE = { 'argocd.argoproj.io/sync-options': 'SkipDryRunOnMissingResource=true' };

export const resource = (apiVersion: string, kind: string, spec: unknown, metadata: object = {}) =>
  object(apiVersion, kind, { namespace: 'ns', annotations: ANYWHERE, ...metadata }, { spec });

export const HERE = 'https://kubernetes.default.svc';
export const SOURCE = { repoURL: 'https://git.example.com/apps.git', path: 'shop' };

export const application = (spec: object = {}, metadata?: object) =>
  resource(
    'argoproj.io/v1alpha1',
    'Application',
    { project: 'default', source: SOURCE, destination: { server: HERE, namespace: 'shop' }, ...spec },
    metadata,
  );

export const project = (spec: object = {}, metadata?: object) =>
  resource(
    'argoproj.io/v1alpha1',
    'AppProject',
    { sourceRepos: ['*'], destinations: [{ server: HERE, namespace: 'shop' }], ...spec },
    { name: 'team', ...metadata },
  );
