import { join } from 'node:path';
import { Finding, InputError, titleOf, UnitName } from '../findings/finding';
import { InputUnit } from '../input/unit';
import { isRecord } from '../manifest/json';
import { Document, documentsIn } from '../manifest/resource';
import { DEFAULT_NAME } from '../bundle/charts';
import { BUNDLE_NAME, parseHeader } from '../bundle/format';
import { refusal } from '../input/files/refusal';
import { ChartOptions, unitsToWrite, installsIn, InstallInput, ChartToWrite, chartsToWrite } from '../input/installs';

/** The charts that go into one folder. */
export interface Output {
  readonly folder: string;
  readonly documents: readonly Document[];
  readonly charts: ChartToWrite[];
  /** Its Application, if it is one. */
  readonly unit?: UnitName;
  /** The folders that it joins, if there are several. */
  readonly joins?: readonly string[];
}

/** SOPS signs a whole file, with its keys in their order, so no other file of the same objects can be decrypted. */
function encryptedFiles(documents: readonly Document[]): Finding[] {
  const encrypted = documents.filter(({ body }) => isRecord(body.sops) && 'mac' in body.sops);
  return [...new Set(encrypted.map(({ origin }) => origin.file))].map((file) => ({
    id: 'encrypted-file',
    severity: 'error',
    origin: { file },
    cause: 'SOPS encrypted this file, and its objects could not be decrypted from a bundle',
    fix: 'leave it out with --exclude, or out of its kustomization, and deploy it as it is',
  }));
}

/** Their hooks and pins have become the order of their Kustomizations, which new waves would lose. */
function writtenForFlux(documents: readonly Document[]): Finding[] {
  const first = documents.find(({ comments }) => parseHeader(comments)?.flux !== undefined);
  if (!first) return [];
  const [cause, fix] = ['a FluxSync wrote this, and it has no waves to split', 'change the app, and synthesise again'];
  return [{ id: 'unreadable-bundles', severity: 'error', origin: first.origin, cause, fix, unwaivable: true }];
}

function incompleteInputError(unit: InputUnit): Finding {
  return {
    id: 'incomplete-input',
    severity: 'error',
    origin: { path: titleOf(unit) },
    cause: 'not all of it was read, so its bundles would lack objects',
    fix: 'remove the reason that is printed above, or choose what to split with --application or --exclude',
  };
}

function folderNames(installs: readonly InstallInput[]): string[] {
  const taken = new Set<string>();
  return installs.map(({ title = '' }) => {
    const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? ['manifests'];
    const stem = words
      .join('-')
      .slice(-56)
      .replace(/^-?(\d{4}-)*/, '');
    let free = stem;
    for (let number = 2; taken.has(free); number++) free = `${stem}-${number}`;
    taken.add(free);
    return free;
  });
}

/** A warning for each unit that was read, and is not written. */
export function unitsLeftOut(all: readonly InputUnit[]): Finding[] {
  const written = new Set(unitsToWrite(all));
  return all
    .filter((unit) => !written.has(unit) && unit.documents.length > 0)
    .map((unit) => ({
      id: 'left-out',
      severity: 'warning',
      origin: { path: titleOf(unit) },
      cause: 'no Application that was read deploys it, so it is in no bundle',
      fix: 'split it by itself, or --exclude it',
    }));
}

function applicationOf({ name, application }: InputUnit): UnitName | undefined {
  return application && { name, application: application.name };
}

function checkName({ bundleName: name, documents }: ChartToWrite): void {
  if (BUNDLE_NAME.accepts(name)) return;
  const cause = `the header names the chart ${JSON.stringify(name)}`;
  throw refusal(documents[0].origin, { id: 'invalid-name', cause, fix: `use ${BUNDLE_NAME.expected}` });
}

/** Where there are several installs, each has a folder of its own. */
export function outputsOf(
  all: readonly InputUnit[],
  out: string,
  name: string | undefined,
  hooks: Pick<ChartOptions, 'argoCdOnly' | 'firstInstall'>,
): Output[] {
  const written = unitsToWrite(all);
  const refusals = [
    ...encryptedFiles(documentsIn(written)),
    ...writtenForFlux(documentsIn(written)),
    ...written.filter(({ complete }) => !complete).map(incompleteInputError),
  ];
  if (refusals.length > 0) throw new InputError(refusals);

  const installs = installsIn(all);
  const folders = installs.length > 1 ? folderNames(installs) : [];
  const charts = chartsToWrite(installs, (_, at) => ({
    name: name ?? folders[at],
    defaultName: DEFAULT_NAME,
    ...hooks,
  }));
  charts.flat().forEach(checkName);
  return installs.map(({ units, documents }, at) => {
    const joins = units.length > 1 ? units.map((unit) => unit.name || 'the other input') : undefined;
    const folder = folders[at] ? join(out, folders[at]) : out;
    return { folder, documents, charts: charts[at], joins, unit: joins ? undefined : applicationOf(units[0]) };
  });
}
