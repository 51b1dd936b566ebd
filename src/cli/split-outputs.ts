import { join } from 'node:path';
import { Finding, InputError, titleOf, UnitName } from '../findings/finding';
import { areOneInstall } from '../input/platform';
import { hasReadApplications, InputUnit } from '../input/unit';
import { isRecord } from '../manifest/json';
import { Document } from '../manifest/resource';

/** The documents that go into one folder. */
export interface Output {
  readonly folder: string;
  readonly name?: string;
  readonly documents: readonly Document[];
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

function incompleteInputError(unit: InputUnit): Finding {
  return {
    id: 'incomplete-input',
    severity: 'error',
    origin: { path: titleOf(unit) },
    cause: 'not all of it was read, so its bundles would lack objects',
    fix: 'remove the reason that is printed above, or choose what to split with --application or --exclude',
  };
}

function folderNames(units: readonly InputUnit[]): string[] {
  const taken = new Set<string>();
  return units.map(({ name }) => {
    const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? ['manifests'];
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

function unitsToWrite(all: readonly InputUnit[]): readonly InputUnit[] {
  const hasApplications = hasReadApplications(all);
  // Where no source of any Application could be read, the Applications themselves are what there is to order.
  const deployed = all.filter((unit) => (hasApplications ? !unit.spare : !unit.application));
  return deployed.length > 0 ? deployed : all;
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

/** Units make one install, unless they are Applications or repeat an object. Then each has a folder of its own. */
export function outputsOf(all: readonly InputUnit[], out: string, name: string | undefined): Output[] {
  const units = unitsToWrite(all);
  const documents = units.flatMap((unit) => unit.documents);
  const refusals = [
    ...encryptedFiles(documents),
    ...units.filter(({ complete }) => !complete).map(incompleteInputError),
  ];
  if (refusals.length > 0) throw new InputError(refusals);

  const areApart = units.length > 1 && (hasReadApplications(all) || !areOneInstall(units));
  const joins = units.length > 1 ? units.map((unit) => unit.name || 'the other input') : undefined;
  if (!areApart) return [{ folder: out, name, documents, joins, unit: joins ? undefined : applicationOf(units[0]) }];
  return folderNames(units).map((folder, at) => ({
    folder: join(out, folder),
    name: name ?? folder,
    documents: units[at].documents,
    unit: applicationOf(units[at]),
  }));
}
