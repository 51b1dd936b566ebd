// A repository of two clusters that uses each field by which a Kustomization shapes objects.
import { configMap, object, workload } from '../../input/files/support';
import { Files, json, kustomization } from '../../input/repository/support';
import { cluster, DECRYPTION, encrypted, from, gitSource, layer, settings, SYSTEM, variablesFrom } from './support';

const VALUES = `apiVersion: v1
kind: ConfigMap
metadata:
  name: values-\${STAGE}
  namespace: shop
data:
  plain: \${DOMAIN}
  default: \${ABSENT:=one two} \${ABSENT:-\${STAGE}} \${EMPTY:=filled} \${STAGE:=other}
  cut: \${DOMAIN%%.*} \${DOMAIN#*.} \${DOMAIN:2:4} \${DOMAIN//./-} \${STAGE^^} n\${#DOMAIN}
  folded: a very long line that Kustomize will have to fold somewhere in \${ABSENT:=the very middle of a default} here
  quoted: '\${STAGE}: with a colon'
  joined: \${LINES}
  fromSecret: https://\${TOKEN}@example.com
  script: |
    echo $HOME $\${HOME} $$$$ "\${STAGE}"
---
apiVersion: example.com/v1
kind: Typed
metadata:
  name: typed
  namespace: shop
spec:
  number: "\${REPLICAS}"
  flag: '\${FLAG}'
  text: \${QUOTED}
  list: \${LIST}
  nothing: \${EMPTY}
  word: on
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: by-annotation
  namespace: shop
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  script: echo \${x} $$ \${a.b}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: by-label
  namespace: shop
  labels:
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  script: echo \${x}
`;

const COMMON = { DOMAIN: 'overridden', EMPTY: '', FLAG: 'true', LINES: 'a\nb\n', LIST: '[a, 1]', QUOTED: '"7"' };
const ownOf = (stage: string) => ({
  DOMAIN: `${stage}.example.com`,
  REPLICAS: stage === 'east' ? '2' : '3',
  STAGE: 'overridden',
});

/** What the ConfigMaps and the Secret of a cluster give. We put no value of a Secret into an object. */
export const variablesOf = (stage: string) => ({ ...COMMON, ...ownOf(stage), TOKEN: '${TOKEN}' });

const SOURCES = variablesFrom('ConfigMap/common', 'ConfigMap/own', 'Secret/tokens', 'ConfigMap/absent?').postBuild;

const layersOf = (stage: string) => [
  // It comes before the one that deploys its variables.
  layer('apps', './apps', {
    postBuild: { substitute: { STAGE: stage } },
    patches: [
      {
        target: { kind: 'Kustomization', labelSelector: 'variables=all' },
        patch: json([{ op: 'add', path: '/spec/postBuild/substituteFrom', value: SOURCES.substituteFrom }]),
      },
    ],
  }),
  layer('settings', `settings/${stage}/`, DECRYPTION),
  layer('plain', '/plain', { suspend: true }),
  layer('empty', './empty'),
  layer('idle', './idle', { postBuild: { substitute: {} } }),
  layer('remote', './web/base', { kubeConfig: { secretRef: { name: 'edge' } }, targetNamespace: 'edge' }),
  layer('narrow', './plain', { ...from('GitRepository', 'narrow'), targetNamespace: 'narrow' }),
  layer('included', './web/base/more', from('GitRepository', 'including')),
  layer('copied', './site', { ...from('ExternalArtifact', 'copy'), targetNamespace: 'copied' }),
  gitSource('narrow', { ignore: '/*\n!/plain/deep\nleft-out.yaml' }),
  gitSource('including', { include: [{ repository: { name: SYSTEM }, fromPath: 'idle', toPath: 'web/base/more' }] }),
  object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'copies', {
    metadata: { namespace: SYSTEM },
    spec: {
      sources: [{ alias: 'repo', kind: 'GitRepository', name: SYSTEM }],
      artifacts: [{ name: 'copy', copy: [{ from: '@repo/web/base/**', to: '@artifact/site/' }] }],
    },
  }),
];

/** For the Kustomizations whose source is not the repository as it lies: where the CLI finds the same files. */
export const ELSEWHERE = {
  included: { path: 'idle' },
  copied: { path: 'web/base' },
  narrow: { path: 'plain/deep' },
};

export const EVERY_FEATURE: Files = {
  ...cluster(layersOf('east'), 'east'),
  ...cluster(layersOf('west'), 'west'),
  ...Object.fromEntries(
    ['east', 'west'].flatMap((stage) => [
      [`settings/${stage}/kustomization.yaml`, json({ resources: ['../common.yaml', 'own.yaml'] })],
      [`settings/${stage}/own.yaml`, [settings('own', ownOf(stage)), encrypted('tokens', { TOKEN: stage })]],
    ]),
  ),
  'settings/common.yaml': [settings('common', COMMON)],

  'apps/values.yaml': [
    layer('values', './values', { postBuild: { substitute: { STAGE: '${STAGE}' } } }, { labels: { variables: 'all' } }),
  ],
  'apps/web.yml': [
    layer('web', './web/live', {
      targetNamespace: 'web-${STAGE}',
      namePrefix: 'new-',
      nameSuffix: '-${STAGE}',
      components: ['../parts/monitored', '../parts/absent'],
      ignoreMissingComponents: true,
      images: [
        { name: 'nginx', newName: 'registry.example.com/nginx', newTag: '2' },
        { name: 'helper', digest: `sha256:${'a'.repeat(64)}` },
      ],
      patches: [
        {
          patch: json({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: { replicas: 4 } }),
        },
        {
          target: { kind: 'ConfigMap', name: 'dropped' },
          patch: json({ $patch: 'delete', apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'any' } }),
        },
      ],
      commonMetadata: { labels: { team: 'web' }, annotations: { owner: 'web@example.com' } },
    }),
  ],
  'values/values.yaml': VALUES,

  ...kustomization('web/base', { resources: ['web.yaml'], configMapGenerator: [{ name: 'page', literals: ['a=b'] }] }),
  'web/base/web.yaml': [
    workload(
      'Deployment',
      'web',
      { initContainers: [{ name: 'first', image: 'helper:1' }] },
      { labels: { team: 'old' } },
    ),
    configMap('dropped'),
  ],
  ...kustomization('web/live', {
    resources: ['../base', 'own.yaml'],
    namespace: 'old',
    namePrefix: 'old-',
    images: [{ name: 'nginx', newTag: '1' }],
    patches: [{ target: { kind: 'Deployment' }, patch: json([{ op: 'add', path: '/spec/replicas', value: 1 }]) }],
    unknownToKustomize: true,
  }),
  'web/live/own.yaml': [
    object('v1', 'Namespace', 'placeholder'),
    object('v1', 'ServiceAccount', 'web'),
    object('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'web', {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
      subjects: [{ kind: 'ServiceAccount', name: 'web' }],
    }),
    object('v1', 'ConfigMap', 'tracked', {
      metadata: { annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'Ignore' } },
    }),
  ],
  ...kustomization('web/parts/monitored', {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    resources: ['a.yaml'],
  }),
  'web/parts/monitored/a.yaml': [configMap('monitor')],

  'plain/a.yaml': [configMap('a', 'plain')],
  'plain/.hidden/b.yml': [configMap('b', 'plain')],
  'plain/c.json': json(configMap('json', 'plain')),
  'plain/list.yaml': json({ apiVersion: 'v1', kind: 'List', items: [configMap('listed', 'plain')] }),
  'plain/comments.yaml': '# Nothing yet.\n',
  'plain/.sourceignore': 'notes/\n*.draft.yaml\n',
  'plain/d.draft.yaml': 'no manifest',
  'plain/notes/e.yaml': 'no manifest',
  'plain/deep/er/f.yaml': [configMap('f', 'plain')],
  ...kustomization('plain/deep/own', { resources: ['g.yaml'], nameSuffix: '-own' }),
  'plain/deep/own/g.yaml': [configMap('g', 'plain')],
  'plain/deep/own/left-out.yaml': [configMap('unlisted', 'plain')],

  'empty/README.md': 'Nothing yet.',
  'idle/a.yaml': [settings('idle', { text: '${ABSENT:=kept} $$' }, 'idle')],
};
