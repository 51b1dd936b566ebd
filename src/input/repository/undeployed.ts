import { posix, relative } from 'node:path';
import { InputUnit, Skipped } from '../unit';
import { appendTo, memoize, record, text } from '../../manifest/json';
import { Document, documentsIn, identityOf, nameOf, Origin } from '../../manifest/resource';
import { Application, applicationOf } from '../../model/application';
import { SecretMask } from '../../findings/secret-mask';

/** One side of a comparison, as it was read. */
export interface Side {
  readonly units: readonly InputUnit[];
  /** What was not read, and belongs to no unit. */
  readonly skipped?: readonly Skipped[];
  readonly path: string;
  readonly secrets?: SecretMask;
  /** How to show a place in a file that was taken from Git. */
  readonly shown?: (origin: Origin) => Origin;
  /** The same for the places in a message. */
  readonly rename?: (text: string) => string;
}

/** What is still in the repository, while its Application was removed, has another source or no longer holds it. */
export interface UndeployedFiles {
  /** The new side without the objects of those files, which have left the cluster. */
  readonly units: readonly InputUnit[];
  /** The folders that hold them. */
  readonly folders: readonly string[];
  /** The Applications that are gone, but that a new or changed set may make again. */
  readonly takenOver: readonly string[];
}

/** By an Application or a Flux object, where a folder is a unit only by lying there. */
function isDefined({ application, flux }: InputUnit): boolean {
  return !!(application ?? flux);
}

/** Such a file is shown as `<revision>/path` or `<url>/path`. */
function isOfOtherRevision(file: string): boolean {
  return file.startsWith('<');
}

/** A file's path from what was named, which is the same on both sides. */
export function pathIn({ path }: Pick<Side, 'path'>, file = ''): string {
  return !file || isOfOtherRevision(file) ? file : relative(path, file);
}

function fileIn(path: string): (document: Document) => string {
  const fromPath = memoize((file: string) => pathIn({ path }, file));
  return ({ origin }) => fromPath(origin.file ?? '');
}

function filesByUnit({ units, path }: Side): Map<string, Set<string>> {
  return new Map(units.map(({ name, documents }) => [name, new Set(documents.map(fileIn(path)))]));
}

function pathsOf({ sources }: Application): string[] {
  return sources.map(({ path }) => posix.join(text(path), '.').replace(/\/$/, ''));
}

/** Whether the set's template has the Application's path, or one with a parameter, which can be anything. */
function mayMake(set: Document, application: Application): boolean {
  const template = applicationOf({ ...set, body: { ...set.body, spec: record(set.body.spec?.template).spec } });
  return pathsOf(template).some((pattern) => {
    const [start, parameter] = pattern.split('{{');
    return pathsOf(application).some((path) => (parameter === undefined ? path === start : path.startsWith(start)));
  });
}

function changedSets(old: Side, now: Side): Document[] {
  const setsOf = ({ units }: Side): Document[] => units.flatMap(({ unexpandedSets = [] }) => unexpandedSets);
  const earlier = new Set(setsOf(old).map(({ body }) => JSON.stringify(body.spec)));
  return setsOf(now).filter(({ body }) => !earlier.has(JSON.stringify(body.spec)));
}

/**
 * The old side less the files of a folder whose Application was pinned to another revision, and now deploys them. They
 * were read twice then and are read once now, so they would seem removed from the folder.
 */
export function withoutUnpinned(old: Side, now: Side): Side {
  if (!old.units.some(isDefined)) return old;
  const [oldFiles, newFiles] = [old, now].map(filesByUnit);
  const pinned = old.units.filter(({ name }) => [...oldFiles.get(name)!].some(isOfOtherRevision));
  const deployed = new Set(pinned.flatMap(({ name }) => [...(newFiles.get(name) ?? [])]));
  const fileOf = fileIn(old.path);
  const stays = ({ name }: InputUnit, file: string): boolean => !deployed.has(file) || !!newFiles.get(name)?.has(file);
  const units = old.units.map((unit) =>
    isDefined(unit) ? unit : { ...unit, documents: unit.documents.filter((each) => stays(unit, fileOf(each))) },
  );
  return { ...old, units };
}

/**
 * The old side less the objects of a spare folder that Flux now deploys under other names, as by a `targetNamespace`.
 * They never reached a cluster as they lay, so nothing is removed.
 */
export function withoutSwitchedOn(old: Side, now: Side): Side {
  const [oldFile, newFile] = [fileIn(old.path), fileIn(now.path)];
  const deployed = documentsIn(now.units.filter(({ flux }) => flux));
  const [files, identities] = [new Set(deployed.map(newFile)), new Set(deployed.map(({ body }) => identityOf(body)))];
  const newFiles = filesByUnit(now);
  const stays = ({ name }: InputUnit, document: Document): boolean =>
    !files.has(oldFile(document)) ||
    identities.has(identityOf(document.body)) ||
    !!newFiles.get(name)?.has(oldFile(document));
  const units = old.units.map((unit) =>
    unit.spare && !isDefined(unit) ? { ...unit, documents: unit.documents.filter((each) => stays(unit, each)) } : unit,
  );
  return { ...old, units };
}

/** Such files are read as a folder of no Application, where their objects would seem only to have moved. */
export function findUndeployedFiles(old: Side, now: Side): UndeployedFiles {
  const deployed = old.units.filter((unit) => isDefined(unit) && !unit.spare);
  if (deployed.length === 0) return { units: now.units, folders: [], takenOver: [] };
  const [oldFiles, newFiles] = [old, now].map(filesByUnit);
  const lostBy = new Map<string, InputUnit[]>();
  for (const unit of deployed) {
    for (const file of oldFiles.get(unit.name)!) if (!newFiles.get(unit.name)?.has(file)) appendTo(lostBy, file, unit);
  }

  const [folders, formerOwners, fileOf] = [new Set<string>(), new Set<InputUnit>(), fileIn(now.path)];
  // Only an Application fills in a namespace, so an object is known by its kind and name.
  const nameIn = ({ body }: Document): string => `${body.kind}/${nameOf(body)}`;
  const namesIn = memoize((unit?: InputUnit) => new Set(unit?.documents.map(nameIn)));
  const [oldUnits, newUnits] = [old, now].map(({ units }) => new Map(units.map((unit) => [unit.name, unit])));
  const leftBy = new Map<string, InputUnit[]>();
  for (const unit of now.units.some(({ spare }) => spare) ? deployed : [])
    for (const name of namesIn(unit)) if (!namesIn(newUnits.get(unit.name)).has(name)) appendTo(leftBy, name, unit);
  const isUndeployed = ({ name, spare }: InputUnit, document: Document): boolean => {
    const isMovedAside = spare && leftBy.has(nameIn(document)) && !namesIn(oldUnits.get(name)).has(nameIn(document));
    const ofFile = oldFiles.get(name)?.has(fileOf(document)) ? undefined : lostBy.get(fileOf(document));
    const former = ofFile ?? (isMovedAside ? leftBy.get(nameIn(document)) : undefined);
    if (former) folders.add(name || './');
    former?.forEach((unit) => formerOwners.add(unit));
    return former !== undefined;
  };
  const units = now.units.map((unit) =>
    isDefined(unit) ? unit : { ...unit, documents: unit.documents.filter((each) => !isUndeployed(unit, each)) },
  );

  const sets = changedSets(old, now);
  const takenOver = [...formerOwners].filter(
    ({ name, application }) => application && !newFiles.has(name) && sets.some((set) => mayMake(set, application)),
  );
  return { units, folders: [...folders], takenOver: takenOver.map(({ name }) => name) };
}
