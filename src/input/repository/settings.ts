import { readdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { GenericSchema } from 'valibot';
import { listOf, mapOf, parseShape, Shape, valibot } from '../../findings/shape';
import { canBeWaived, Waiver } from '../../findings/waivers';
import { KUBE_VERSION } from '../../manifest/kube-version';
import { Facts } from '../../model/facts';
import { parseFacts } from '../../model/user-facts';
import { parseValues } from '../files';
import { accessing, readBytes } from '../files/bytes';
import { isRecord } from '../../manifest/json';
import { refusal } from '../files/refusal';
import { KnownCluster } from './application-set/clusters';
import { Checkout } from './checkout';
import { CHART_FILE } from './file-names';
import { fileMatcher } from './patterns';

const SETTINGS_FILES = ['.cdk8s-waves.yaml', '.cdk8s-waves.yml'];

/** Whether a file of this name is meant to hold settings, rightly spelt or not. */
export function isNamedAsSettings(name: string): boolean {
  return /^\.cdk8s[-_.]?waves?(rc)?(\.(ya?ml|json))?$/i.test(name);
}

/** Nothing here can allow the network or a plugin: the file belongs to the repository, and not to who checks it. */
export interface Settings {
  readonly exclude: readonly string[];
  readonly repoUrls: readonly string[];
  readonly waive: readonly Waiver[];
  readonly baseline?: string;
  readonly crds: readonly string[];
  readonly kubeVersion?: string;
  readonly apiVersions: readonly string[];
  readonly facts: readonly Facts[];
  readonly rootCharts: readonly RootChart[];
  /** All that Argo CD has, if there are any here. */
  readonly clusters: readonly KnownCluster[];
}

/** How a chart is installed that no Application names. Its paths start at the repository's top. */
interface RootChart {
  readonly path: string;
  readonly valueFiles?: readonly string[];
  readonly values?: unknown;
  readonly releaseName?: string;
  readonly namespace?: string;
}

interface WrittenWaiver {
  readonly id: string;
  readonly reason: string;
  readonly object?: string;
  readonly application?: string;
  readonly path?: string;
}

/** The file as it is written. YAML reads an empty item of a list as null. */
interface SettingsFile extends Partial<Record<'exclude' | 'repoUrls' | 'crds' | 'apiVersions', (string | null)[]>> {
  readonly waive?: readonly WrittenWaiver[];
  readonly baseline?: string;
  readonly kubeVersion?: string;
  readonly facts?: unknown;
  readonly rootCharts?: readonly RootChart[];
  readonly clusters?: readonly KnownCluster[];
}

const NONE: Settings = {
  exclude: [],
  repoUrls: [],
  waive: [],
  crds: [],
  apiVersions: [],
  facts: [],
  rootCharts: [],
  clusters: [],
};

export function textShape(): GenericSchema<string> {
  const v = valibot();
  return v.pipe(v.string('write it as text, in quotes'), v.regex(/\S/, 'give it a value'));
}

function settingsShape(): Shape {
  const v = valibot();
  const text = textShape();
  const texts = listOf(v.nullable(text));
  const id = v.pipe(
    text,
    v.check((each) => canBeWaived(each.trim()), 'that cannot be waived, so correct the input, or exclude it'),
  );
  const waiver = mapOf<WrittenWaiver>(
    { id, reason: text, object: text, application: text, path: text },
    'id',
    'reason',
  );
  const map = v.custom(isRecord, 'write a map');
  const labels = v.pipe(
    map as GenericSchema<Record<string, string>>,
    v.record(v.string(), v.string('write it as text, in quotes')),
  );
  const rootChart = mapOf<RootChart>(
    { path: text, valueFiles: listOf(text), values: map, releaseName: text, namespace: text },
    'path',
  );
  const cluster = mapOf<KnownCluster>({ name: text, server: text, project: text, labels, annotations: labels }, 'name');
  return mapOf<SettingsFile>({
    exclude: texts,
    repoUrls: texts,
    waive: listOf(waiver),
    baseline: text,
    crds: texts,
    kubeVersion: v.pipe(text, v.check(KUBE_VERSION.accepts, `write ${KUBE_VERSION.expected}`)),
    apiVersions: texts,
    facts: v.unknown(),
    rootCharts: listOf(rootChart),
    clusters: listOf(cluster),
  });
}

/** The one document of the settings file or the baseline. */
export function readShapedFile<T>(file: string, shape: Shape): T {
  const [value, ...more] = parseValues(readBytes(file), file);
  if (more.length === 0) return parseShape(shape, value, 'invalid-settings', { file });
  const [cause, fix] = ['the file has several documents', 'remove the "---" lines between them'];
  throw refusal({ file }, { id: 'invalid-settings', cause, fix });
}

/** Settings that were passed over would take their exclusions and their baseline with them, and nothing would say so. */
function settingsFileIn(root: string, shown: (path: string) => string): string | undefined {
  const entries = accessing(root, () => readdirSync(root, { withFileTypes: true }));
  const names = entries
    .filter((entry) => !entry.isDirectory())
    .map(({ name }) => name)
    .filter(isNamedAsSettings);
  const read = SETTINGS_FILES.find((name) => names.includes(name));
  const other = names.find((name) => name !== read);
  if (other === undefined) return read;
  const [cause, fix] = read
    ? [`${read} lies beside it, and only one file of settings is read`, 'join them into one']
    : ['settings are not read from a file of this name', `rename it to ${SETTINGS_FILES[0]}`];
  throw refusal({ file: shown(other) }, { id: 'invalid-settings', cause, fix });
}

/**
 * The settings in the named file, or else in the one at the repository's top, if there is one.
 * @param root a real path, which every path in the file starts from
 */
export function readSettings(root: string, named?: string): Settings {
  const shown = (path: string): string => relative('.', join(root, path));
  const found = named === undefined ? settingsFileIn(root, shown) : undefined;
  const file = named ?? (found && shown(found));
  if (file === undefined) return NONE;
  const checkout = new Checkout(root, (path) => (path === '.' ? file : shown(path)));
  if (found) checkout.real(found);
  const inside = (reference: string): string => {
    const path = checkout.locate('.', reference);
    [path, dirname(path)].forEach((each) => checkout.real(each));
    return shown(path);
  };

  const fields = readShapedFile<SettingsFile>(file, settingsShape());
  const texts = (items: readonly (string | null)[] = []): string[] => items.filter((item) => item !== null);
  const waiverOf = ({ path, reason, ...rest }: WrittenWaiver): Waiver => ({
    ...rest,
    coversFile: path === undefined ? undefined : fileMatcher([path], root),
    settings: { file, reason },
  });
  const rootCharts = (fields.rootCharts ?? []).map((each) => ({ ...each, path: checkout.locate('.', each.path) }));
  for (const [at, { path }] of rootCharts.entries()) {
    const isRepeated = rootCharts.findIndex((each) => each.path === path) < at;
    if (!isRepeated && checkout.isFile(`${path}/${CHART_FILE}`)) continue;
    const [cause, fix] = isRepeated
      ? [`rootCharts has ${path} twice`, 'give each install a settings file of its own, and name that with --settings']
      : [`rootCharts has ${path}, which holds no ${CHART_FILE}`, "correct the path, from the repository's top"];
    throw refusal({ file }, { id: 'invalid-settings', cause, fix });
  }
  return {
    rootCharts,
    clusters: (fields.clusters ?? []).map((each) => ({ server: `https://${each.name}`, labels: {}, ...each })),
    exclude: texts(fields.exclude),
    repoUrls: texts(fields.repoUrls),
    waive: (fields.waive ?? []).map(waiverOf),
    baseline: fields.baseline && inside(fields.baseline),
    crds: texts(fields.crds).map((path) => resolve(inside(path))),
    kubeVersion: fields.kubeVersion,
    apiVersions: texts(fields.apiVersions),
    facts: fields.facts == null ? [] : [parseFacts(fields.facts, { file })],
  };
}
