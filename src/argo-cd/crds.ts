import { compactCrd } from '../common/compact-crd';
import { arrayOf, BOOLEAN, INTEGER, open, STRING, STRING_MAP, STRINGS } from '../common/crd-schema';
import { KubeObject } from '../manifest/json';

const DESTINATION = open({ server: STRING, name: STRING, namespace: STRING });
const KINDS = arrayOf(open({ group: STRING, kind: STRING }, ['group', 'kind']));

const SOURCE = open(
  {
    repoURL: STRING,
    targetRevision: STRING,
    path: STRING,
    chart: STRING,
    ref: STRING,
    helm: open({ releaseName: STRING, valueFiles: STRINGS, values: STRING, valuesObject: open(), skipCrds: BOOLEAN }),
    kustomize: open({ namePrefix: STRING, nameSuffix: STRING, images: STRINGS, components: STRINGS }),
    directory: open({ recurse: BOOLEAN, include: STRING, exclude: STRING }),
    plugin: open({ name: STRING, env: arrayOf(open({ name: STRING, value: STRING }, ['name', 'value'])) }),
  },
  ['repoURL'],
);

const APPLICATION = open(
  {
    project: STRING,
    source: SOURCE,
    sources: arrayOf(SOURCE),
    destination: DESTINATION,
    syncPolicy: open({
      automated: open({ prune: BOOLEAN, selfHeal: BOOLEAN }),
      retry: open({
        limit: INTEGER,
        refresh: BOOLEAN,
        backoff: open({ duration: STRING, factor: INTEGER, maxDuration: STRING }),
      }),
      syncOptions: STRINGS,
      managedNamespaceMetadata: open({ labels: STRING_MAP, annotations: STRING_MAP }),
    }),
    revisionHistoryLimit: INTEGER,
    ignoreDifferences: arrayOf(
      open(
        {
          group: STRING,
          kind: STRING,
          name: STRING,
          namespace: STRING,
          jsonPointers: STRINGS,
          jqPathExpressions: STRINGS,
          managedFieldsManagers: STRINGS,
        },
        ['kind'],
      ),
    ),
  },
  ['destination', 'project'],
);

const PROJECT = open({
  description: STRING,
  sourceRepos: STRINGS,
  sourceNamespaces: STRINGS,
  destinations: arrayOf(DESTINATION),
  clusterResourceWhitelist: KINDS,
  clusterResourceBlacklist: KINDS,
  namespaceResourceBlacklist: KINDS,
});

const COMMON = { group: 'argoproj.io', version: 'v1alpha1', scope: 'Namespaced' } as const;

/** For `cdk8s import` only: every install of Argo CD brings upstream's CRDs. */
export const ARGO_CD_CRDS: readonly KubeObject[] = [
  compactCrd({
    ...COMMON,
    kind: 'Application',
    shortNames: ['app', 'apps'],
    spec: APPLICATION,
    printerColumns: [
      { name: 'Sync Status', type: 'string', jsonPath: '.status.sync.status' },
      { name: 'Health Status', type: 'string', jsonPath: '.status.health.status' },
      { name: 'Revision', type: 'string', jsonPath: '.status.sync.revision', priority: 10 },
      { name: 'Project', type: 'string', jsonPath: '.spec.project', priority: 10 },
    ],
  }),
  compactCrd({ ...COMMON, kind: 'AppProject', shortNames: ['appproj', 'appprojs'], spec: PROJECT }),
];
