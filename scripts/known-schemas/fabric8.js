// The kinds of OpenShift and OLM, from fabric8's models on Maven Central. Their classes are listed and never run.
// They have the names and types of fields, and no limits.
const { execFileSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const VERSION = '8.0.0';
/** The groups that people write by hand, by artifact. The pods of a DeploymentConfig are judged without a table. */
const SOURCES = {
  'openshift-model': /^(build|image|quota|route|security|user)\.openshift\.io$/,
  'openshift-model-operatorhub': /^operators\.coreos\.com$/,
};
/** It holds the built-in types that those embed. */
const SHARED = 'kubernetes-model-core';

const ANYTHING = { 'x-kubernetes-preserve-unknown-fields': true };
const SCALARS = {
  'java.lang.String': { type: 'string' },
  'java.lang.Boolean': { type: 'boolean' },
  'java.lang.Integer': { type: 'integer' },
  'java.lang.Long': { type: 'integer' },
  'io.fabric8.kubernetes.api.model.IntOrString': { 'x-kubernetes-int-or-string': true },
};
/** Builders and inner classes. */
const NO_MODEL = /(Builder|Fluent)\.class$|\$/;

const specOf = (artifact) => `io.fabric8:${artifact}:${VERSION}`;
const outputOf = (program, args, cwd) => execFileSync(program, args, { cwd, encoding: 'utf8', maxBuffer: Infinity });

/** A class as `javap -v` lists it. One with a serializer of its own is not written as its fields. */
function modelIn(listing) {
  const annotation = (name) => new RegExp(`model\\.annotation\\.${name}\\(\\s+value="(.*?)"`).exec(listing)?.[1];
  const declared = listing.matchAll(/^ {2}(?:private|protected) ([^(\n]+) \w+;\n((?: {4}.*\n)*)/gm);
  const fields = [...declared].flatMap(([, type, about]) => {
    const name = /\.JsonProperty\(\s+value="(.*?)"/.exec(about)?.[1];
    return name ? [[name, type]] : [];
  });
  return {
    name: /^(?:\w+ )*(?:class|interface) ([\w.]+)/m.exec(listing)?.[1],
    group: annotation('Group'),
    version: annotation('Version'),
    fields: /\.JsonSerialize\(/.test(listing) ? [] : fields.sort(([a], [b]) => (a < b ? -1 : 1)),
  };
}

function modelsOf(artifact, folder) {
  const jar = join(folder, `${artifact}-${VERSION}.jar`);
  if (!existsSync(jar))
    outputOf(
      'mvn',
      ['-q', '-B', 'dependency:copy', `-Dartifact=${specOf(artifact)}`, `-DoutputDirectory=${folder}`],
      folder,
    );
  const classes = outputOf('jar', ['tf', jar])
    .split('\n')
    .filter((file) => file.endsWith('.class') && !NO_MODEL.test(file))
    .map((file) => file.replace(/\.class$/, ''))
    .sort();
  const listings = outputOf('javap', ['-p', '-v', '-cp', jar, ...classes]).split(/^Classfile /m);
  return listings.slice(1).map(modelIn);
}

/** @param around the classes that hold this one, so that a type that holds itself ends */
function schemaOf(type, models, around = []) {
  const items = /^java\.util\.List<(.*)>$/.exec(type)?.[1];
  if (items) return { type: 'array', items: schemaOf(items, models, around) };
  const values = /^java\.util\.Map<java\.lang\.String, (.*)>$/.exec(type)?.[1];
  if (values) return { type: 'object', additionalProperties: schemaOf(values, models, around) };
  if (SCALARS[type]) return SCALARS[type];
  const fields = models.get(type)?.fields ?? [];
  if (fields.length === 0 || around.includes(type)) return ANYTHING;
  const properties = fields.map(([name, inner]) => [name, schemaOf(inner, models, [...around, type])]);
  return { type: 'object', properties: Object.fromEntries(properties) };
}

module.exports = function* (folder) {
  const shared = modelsOf(SHARED, folder);
  for (const [artifact, groups] of Object.entries(SOURCES)) {
    const own = modelsOf(artifact, folder);
    const models = new Map([...shared, ...own].map((model) => [model.name, model]));
    for (const { name, group, version } of own) {
      if (!groups.test(group) || name.endsWith('List')) continue;
      const kind = name.split('.').at(-1);
      yield { source: specOf(artifact), apiVersion: `${group}/${version}`, kind, schema: schemaOf(name, models) };
    }
  }
};
