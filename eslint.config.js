const js = require('@eslint/js');
const importX = require('eslint-plugin-import-x');
const ts = require('typescript-eslint');

// Each layer may import only those after it, so the command and the chart share one planner.
const LAYERS = [
  'traefik',
  'cert-manager',
  'argo-cd',
  'flux',
  'ingress',
  'common',
  'chart',
  'props',
  'cli',
  'cluster',
  'input',
  'change',
  'checks',
  'bundle',
  'plan',
  'model',
  'deployers',
  'schema',
  'findings',
  'manifest',
];

const zones = LAYERS.slice(1).map((layer, depth) => ({
  target: `src/${layer}`,
  from: LAYERS.slice(0, depth + 1).map((above) => `src/${above}`),
  message: `src/${layer} may import only the layers below it.`,
}));

const layering = LAYERS.map((layer, depth) => {
  const patterns = [];
  if (depth > LAYERS.indexOf('props')) {
    patterns.push({ regex: '^(cdk8s|constructs)|/imports/', message: 'Nothing below src/chart knows cdk8s.' });
  } else {
    patterns.push({
      regex: '^cdk8s-plus',
      allowTypeImports: true,
      message: 'Loading cdk8s-plus costs every user 0.2 s: import its types only.',
    });
  }
  return {
    files: [`src/${layer}/**/*.ts`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
  };
});

// The label that marks Argo CD's own Secrets is configuration, and says nothing of how an object is deployed.
const ANNOTATION = String.raw`/argocd\.argoproj\.io\x2F(?!secret-type)|helm\.sh\x2F(hook|resource-policy)|kustomize\.toolkit\.fluxcd\.io\x2F(?!v\d|Kustomization)/`;

const deployerAnnotations = {
  files: ['src/**/*.ts'],
  ignores: ['src/deployers/**', 'src/checks/annotations/**'],
  rules: {
    'no-restricted-syntax': [
      'error',
      ...[
        `Literal[value=${ANNOTATION}]`,
        `TemplateElement[value.raw=${ANNOTATION}]`,
        String.raw`Literal[value=/deployers\x2F.*\x2Fannotations$/]`,
      ].map((selector) => ({ selector, message: 'Only src/deployers names its annotations: call a function there.' })),
    ],
  },
};

const nodeGlobals = Object.fromEntries(
  ['require', 'module', 'process', 'console', '__dirname', '__filename', 'Buffer', 'URL', 'setTimeout'].map((name) => [
    name,
    'readonly',
  ]),
);

module.exports = ts.config(
  { ignores: ['lib/', 'packages/', '.tools/', 'imports/*.io.ts'] },
  js.configs.recommended,
  ts.configs.recommended,
  { rules: { eqeqeq: ['error', 'always', { null: 'ignore' }] } },
  {
    files: ['src/**/*.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  ...layering,
  deployerAnnotations,
  {
    files: ['src/**/*.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [importX.createNodeResolver({ extensions: ['.ts'] })],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true, includeTypes: true }],
      'import-x/no-restricted-paths': ['error', { basePath: __dirname, zones }],
    },
  },
  { files: ['test/**/*.ts'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  {
    files: ['**/*.{js,cjs,mjs}'],
    languageOptions: { globals: nodeGlobals },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
);
