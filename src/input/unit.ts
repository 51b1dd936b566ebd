import { Finding } from '../findings/finding';
import { SecretMask } from '../findings/secret-mask';
import { Document, documentsIn } from '../manifest/resource';
import { Surroundings } from '../model/platform';
import { emptyUnit, foundIn, Unit } from '../model/unit';
import { Mentions } from './repository/mentions';

/** What `diff` knows of something that deploys objects and was not read. */
export interface Gap {
  /** A digest of each file and setting that those objects depend on, by how a message names it. */
  readonly inputs: ReadonlyMap<string, string>;
  /** Which part of its unit it is, such as a source or a file. Undefined if the unit lacks no object for it. */
  readonly part?: string;
  /** What it may use of the objects that were read. */
  readonly mentions?: Mentions;
  /** How to have it read. */
  readonly fix: string;
  /** The ApplicationSet, or Flux's Kustomization or HelmRelease, if it is one. */
  readonly definition?: Document;
  /** This side has read it. It is there to match the gap of a side that has not, and is no change itself. */
  readonly isRead?: boolean;
  /** What uses it is compared anyway, so it may come and go, but not turn into something else. */
  readonly mayComeAndGo?: boolean;
}

/** Something that was not read, though it may hold objects. */
export interface Skipped {
  /** The file or folder, or the file of the Application that names a source. */
  readonly file: string;
  readonly reason: string;
  readonly application?: string;
  /** The user left it out. */
  readonly isExcluded?: boolean;
  /** It may hold objects that `--plain` would read, and the user has not excluded it. */
  readonly isLeftOut?: boolean;
  /** Only in a comparison. */
  readonly gap?: Gap;
}

/** A unit as it was read: an Application, a Flux object, a kustomization, a Helm chart, a folder, or all plain input together. */
export interface InputUnit extends Unit {
  /** The name of the Application or the Flux object, or the folder from the repository's root, ending in `/`. Empty for plain input. */
  readonly name: string;
  readonly parent?: InputUnit;
  /** Of plain input that is one folder. */
  readonly folder?: string;
  /** The files and charts that it was rendered from. */
  readonly inputs?: readonly string[];
  /** What could not be read or rendered. */
  readonly problems: readonly Finding[];
  readonly skipped: readonly Skipped[];
}

export interface Input extends Pick<Surroundings, 'argoCd'> {
  /** Each comes after its parent. */
  readonly units: readonly InputUnit[];
  /** What belongs to no unit. */
  readonly skipped: readonly Skipped[];
}

/** Files that are taken as they lie. */
export function plainUnit(documents: readonly Document[], skipped: readonly Skipped[] = []): InputUnit {
  return { ...emptyUnit(''), parent: undefined, documents, skipped, problems: [] };
}

/** Ends the reading of a source that is not at fault, but needs something that we do not do. */
export class NotRead extends Error {
  /** @param fix how to have it read */
  public constructor(
    reason: string,
    public readonly fix = 'render both sides with the tool that it needs, and compare the output',
  ) {
    super(reason);
  }
}

/** Its local objects were read, and only those of something remote are lacking. */
export class ReadInPart extends NotRead {
  /** @param mention adds what the remote objects are given */
  public constructor(
    { message, fix }: NotRead,
    public readonly mention: (mentions: Mentions) => void,
  ) {
    super(message, fix);
  }
}

export const MEND_FAULT =
  'mend the fault, which check shows. If only the old side has it, compare with a revision from before it';

/** What went wrong in reading it, with the unit named where it has a name. */
export function problemsOf(unit: InputUnit, more: readonly Finding[] = []): Finding[] {
  // Past a limit, we cannot tell that nothing deploys it. And a kustomization that names no file fails whoever builds it.
  const staysError = ({ id }: Finding): boolean =>
    id === 'input-limit' || (id === 'missing-source' && !unit.application && !unit.flux && !unit.isShelved);
  const inUnit = (problem: Finding): Finding =>
    foundIn({ ...unit, spare: unit.spare && !staysError(problem) }, problem);
  return [...unit.problems, ...more].map((problem) => (unit.name ? inUnit(problem) : problem));
}

/** Knows the Secrets of all that was read, also of the units that a command was not asked about. */
export function maskOf({ units }: Pick<Input, 'units'>, more: readonly Document[] = []): SecretMask {
  return new SecretMask(documentsIn(units).concat(more));
}
