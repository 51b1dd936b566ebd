// Writes schemas/*.json, the fields of common operators' kinds, from pinned packages. It downloads them to a temporary
// folder, or keeps them in the folder that it is given. It needs npm, pip, Maven and a JDK.
const { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const { corrected, LATER_VERSIONS, RETIRED_KINDS } = require('./corrections');

/** Each takes the folder, and yields the `source`, `apiVersion`, `kind` and `schema` of its kinds. */
const READERS = [require('./kubernetes-models'), require('./cloudcoil'), require('./fabric8')];

const ROOT = join(__dirname, '..', '..');
const OUT = join(ROOT, 'schemas');
const FREE_MAP = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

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

/** What every kind has at its top is checked elsewhere. */
function ofKind(schema) {
  const text = { type: 'string' };
  const required = (schema.required ?? []).filter(
    (name) => !['apiVersion', 'kind', 'metadata', 'status'].includes(name),
  );
  const status = schema.properties?.status && { status: FREE_MAP };
  return {
    type: 'object',
    properties: { ...schema.properties, ...status, apiVersion: text, kind: text, metadata: { type: 'object' } },
    ...(required.length > 0 && { required }),
  };
}

async function tablesFrom(folder) {
  const tables = new Map();
  for (const read of READERS) {
    for await (const { source, apiVersion, kind, schema } of read(folder)) {
      const [group, version] = apiVersion.split('/');
      if (!tables.has(group)) tables.set(group, new Table());
      const table = tables.get(group);
      table.sources.add(source);
      (table.kinds[kind] ??= {})[version] = table.placeOf(corrected(group, kind, ofKind(schema)));
      const later = LATER_VERSIONS[`${apiVersion}/${kind}`];
      if (later) table.kinds[kind][later] = table.kinds[kind][version];
    }
  }
  for (const [group, version, kind] of RETIRED_KINDS) {
    const table = tables.get(group);
    table.kinds[kind] = { [version]: table.placeOf(ofKind({ properties: { spec: FREE_MAP, status: FREE_MAP } })) };
  }
  return tables;
}

async function main(given) {
  const folder = given ? resolve(given) : mkdtempSync(join(tmpdir(), 'known-schemas-'));
  try {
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
