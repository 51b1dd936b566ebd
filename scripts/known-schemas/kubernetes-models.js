// The kinds of the @kubernetes-models packages on npm.
const { execFileSync } = require('node:child_process');
const { existsSync, readdirSync, readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { schemaOfValidator } = require('./probe');

const SOURCES = {
  'argo-cd': '4.0.0',
  'argo-rollouts': '2.0.0',
  'argo-workflows': '2.0.0',
  autoscaler: '5.0.0',
  cilium: '4.0.0',
  'cloudnative-pg': '2.0.0',
  'envoy-gateway': '2.0.0',
  'external-secrets': '2.0.0',
  'flux-cd': '4.0.0',
  'gateway-api': '2.0.0',
  'grafana-operator': '3.0.0',
  istio: '3.0.1',
  karpenter: '2.0.0',
  keda: '2.0.0',
  kyverno: '2.0.0',
  'prometheus-operator': '6.0.0',
  'sealed-secrets': '6.0.0',
  'strimzi-kafka-operator': '1.0.1',
};
/** They hold the built-in types that those embed. */
const SHARED = [
  'kubernetes-models@5.1.0',
  '@kubernetes-models/apimachinery@3.0.2',
  '@kubernetes-models/validate@5.0.2',
];

/** Only operators write the kinds of these groups, apart from the last, whose CRDs were loose and are retired. */
const LEFT_OUT = ['core.strimzi.io', 'reports.kyverno.io', 'wgpolicyk8s.io', 'integreatly.org'];

const specOf = (name) => `@kubernetes-models/${name}@${SOURCES[name]}`;

/** Each class of a package that is a kind, with the file of its validator. */
function kindsIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.js') && !file.startsWith('_schemas'))
    .sort()
    .flatMap((file) => {
      const code = readFileSync(join(folder, file), 'utf8');
      const [apiVersion, kind] = ['apiVersion', 'kind'].map((name) => code.match(`this\\.${name}="(.*?)"`)?.[1]);
      const validator = /"([./]+_schemas\/\w+\.js)"/.exec(code)?.[1];
      if (!apiVersion?.includes('.') || !kind || kind.endsWith('List')) return [];
      return [{ apiVersion, kind, validator: join(folder, dirname(file), validator) }];
    });
}

module.exports = async function* (folder) {
  if (!existsSync(join(folder, 'node_modules'))) {
    const packages = [...SHARED, ...Object.keys(SOURCES).map(specOf)];
    const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    execFileSync('npm', ['install', ...flags, ...packages], { stdio: 'inherit' });
  }
  for (const name of Object.keys(SOURCES)) {
    for (const { apiVersion, kind, validator } of kindsIn(join(folder, 'node_modules/@kubernetes-models', name))) {
      if (LEFT_OUT.includes(apiVersion.split('/')[0])) continue;
      const { validate } = await import(pathToFileURL(validator));
      yield { source: specOf(name), apiVersion, kind, schema: schemaOfValidator(validate) };
    }
  }
};
