import { Finding, InputError, isError } from '../../../findings/finding';
import { getOrInsert, record, Untyped } from '../../../manifest/json';
import { Document, Origin } from '../../../manifest/resource';
import { Application } from '../../../model/application';
import { parseManifests, parseValues } from '../../files';
import { EXCLUDED } from '../../files/paths';
import { NotRead, Skipped } from '../../unit';
import { Checkout } from '../checkout';
import { Repository } from '../repository';

/** Gathers what the sources of one unit give, and what goes wrong. */
export class SourceReader {
  public documents: Document[] = [];
  public problems: Finding[] = [];
  public readonly skipped: Skipped[] = [];
  /** False if a source was skipped or failed, or a set failed. */
  public complete = true;
  public readonly unexpandedSets: Document[] = [];
  /** The remote Helm charts that it uses, fetched or not. */
  public readonly charts: string[] = [];
  /** The files, Kustomizations and charts of the repository that its sources use, whether or not they could be read. */
  public readonly used = new Set<string>();

  public constructor(
    public readonly repository: Repository,
    /** What to blame for a source that is wrongly named. */
    public readonly origin: Origin,
    public readonly application?: Application,
  ) {}

  public use(checkout: Checkout, paths: Iterable<string>): void {
    if (checkout === this.repository.checkout) for (const path of paths) this.used.add(path);
  }

  public add(documents: readonly Document[]): void {
    for (const document of documents) this.documents.push(document);
  }

  /** As Argo CD parses, which lets the last of two equal keys win. */
  public parse(input: Buffer | string, file: string): Document[] {
    return parseManifests(input, file, (finding) => this.problems.push(finding));
  }

  public skip(reason: string, file = this.origin.file!): void {
    this.skipped.push({ file, reason, application: this.application?.name });
    this.complete = false;
  }

  /** What the user leaves out is not missing, so the unit is complete without it. */
  public exclude(file: string): void {
    this.skipped.push({ file, ...EXCLUDED });
  }

  /** Records what ended a source: one finding, or the reason why it was skipped. */
  public fail(error: unknown): void {
    if (error instanceof NotRead) return this.skip(error.message);
    if (!(error instanceof InputError)) throw error;
    const finding = error.findings.find(isError) ?? error.findings[0];
    this.problems.push(finding);
    this.skip(`it could not be read (${finding.id})`, finding.origin.file);
  }
}

const VALUES = new WeakMap<Checkout, Map<string, Untyped>>();

/** The first document of a file of settings. Many overlays share a base, so each is parsed once: do not change it. */
export function readValue(checkout: Checkout, path: string): Untyped {
  const values = VALUES.get(checkout) ?? VALUES.set(checkout, new Map()).get(checkout)!;
  return getOrInsert(values, path, () => parseValues(checkout.read(path), checkout.shown(path), () => {})[0]);
}

export function readMap(checkout: Checkout, path: string): Readonly<Record<string, Untyped>> {
  return record(readValue(checkout, path));
}
