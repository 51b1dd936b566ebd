// Writes schemas/*.json, the fields of common operators' kinds, from the packages below. It installs them in a
// temporary folder, or uses the folder that it is given.
const { execFileSync } = require('node:child_process');
const { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { corrected, LATER_VERSIONS } = require('./corrections');
const { schemaOfValidator } = require('./probe');

const SOURCES = {
  'argo-cd': '4.0.0',
  'argo-rollouts': '2.0.0',
  cilium: '4.0.0',
  'cloudnative-pg': '2.0.0',
  'envoy-gateway': '2.0.0',
  'external-secrets': '2.0.0',
  'flux-cd': '4.0.0',
  'gateway-api': '2.0.0',
  istio: '3.0.1',
  keda: '2.0.0',
  'prometheus-operator': '6.0.0',
  'sealed-secrets': '6.0.0',
};
/** They hold the built-in types that those embed. */
const SHARED = [
  'kubernetes-models@5.1.0',
  '@kubernetes-models/apimachinery@3.0.2',
  '@kubernetes-models/validate@5.0.2',
];

const ROOT = join(__dirname, '..', '..');
const OUT = join(ROOT, 'schemas');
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

/** A group's kinds, in which each distinct type is written once and is named by its place in the list. */
class Table {
  sources = new Set();
  kinds = {};
  places = new Map();

  placeOf({ properties, items, additionalProperties, ...rest }) {
    const fields = properties && Object.entries(properties).map(([name, inner]) => [name, this.placeOf(inner)]);
    const line = JSON.stringify({
      ...rest,
      properties: fields && Object.fromEntries(fields),
      items: items && this.placeOf(items),
      additionalProperties: additionalProperties && this.placeOf(additionalProperties),
    });
    if (!this.places.has(line)) this.places.set(line, this.places.size);
    return this.places.get(line);
  }

  toString() {
    const head = `"sources":${JSON.stringify([...this.sources])},\n"kinds":${JSON.stringify(this.kinds)}`;
    return `{${head},\n"types":[\n${[...this.places.keys()].join(',\n')}\n]}\n`;
  }
}

async function tablesFrom(folder) {
  const tables = new Map();
  for (const name of Object.keys(SOURCES)) {
    for (const { apiVersion, kind, validator } of kindsIn(join(folder, 'node_modules/@kubernetes-models', name))) {
      const [group, version] = apiVersion.split('/');
      const { validate } = await import(pathToFileURL(validator));
      if (!tables.has(group)) tables.set(group, new Table());
      const table = tables.get(group);
      table.sources.add(specOf(name));
      (table.kinds[kind] ??= {})[version] = table.placeOf(corrected(group, kind, schemaOfValidator(validate)));
      const later = LATER_VERSIONS[`${apiVersion}/${kind}`];
      if (later) table.kinds[kind][later] = table.kinds[kind][version];
    }
  }
  return tables;
}

async function main(given) {
  const folder = given ?? mkdtempSync(join(tmpdir(), 'known-schemas-'));
  try {
    if (!existsSync(join(folder, 'node_modules'))) {
      const packages = [...SHARED, ...Object.keys(SOURCES).map(specOf)];
      const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
      execFileSync('npm', ['install', ...flags, ...packages], { stdio: 'inherit' });
    }
    const tables = await tablesFrom(folder);
    mkdirSync(OUT, { recursive: true });
    for (const file of readdirSync(OUT)) if (file.endsWith('.json')) rmSync(join(OUT, file));
    for (const [group, table] of tables) writeFileSync(join(OUT, `${group}.json`), String(table));
    const groups = [...tables.keys()].sort().map((group) => `  '${group}',\n`);
    writeFileSync(
      join(ROOT, 'src/schema/known/groups.generated.ts'),
      `// Written by \`npm run known-schemas\`.\n\n/** The groups that have a table in schemas/. */\n` +
        `export const GROUPS_WITH_TABLES: readonly string[] = [\n${groups.join('')}];\n`,
    );
  } finally {
    if (!given) rmSync(folder, { recursive: true, force: true });
  }
}

main(process.argv[2]);
