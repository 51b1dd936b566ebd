import { readdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { GenericSchema } from 'valibot';
import { listOf, mapOf, parseShape, Shape, valibot } from '../../findings/shape';
import { canBeWaived, Waiver } from '../../findings/waivers';
import { Facts } from '../../model/facts';
import { parseFacts } from '../../model/user-facts';
import { parseValues } from '../files';
import { accessing, readBytes } from '../files/bytes';
import { refusal } from '../files/refusal';
import { Checkout } from './checkout';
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
}

const NONE: Settings = { exclude: [], repoUrls: [], waive: [], crds: [], apiVersions: [], facts: [] };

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
  return mapOf<SettingsFile>({
    exclude: texts,
    repoUrls: texts,
    waive: listOf(waiver),
    baseline: text,
    crds: texts,
    kubeVersion: text,
    apiVersions: texts,
    facts: v.unknown(),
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
  return {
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
