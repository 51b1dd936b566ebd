import { Finding, InputError, isError } from '../../../findings/finding';
import { blameOf } from '../../../findings/ids';
import { getOrInsert, record, Untyped } from '../../../manifest/json';
import { Document, Doubt, Origin } from '../../../manifest/resource';
import { Application } from '../../../model/application';
import { allowingForDoubt } from '../../../model/unit';
import { parseManifests, parseValues } from '../../files';
import { EXCLUDED } from '../../files/paths';
import { Gap, MEND_FAULT, NotRead, ReadInPart, Skipped } from '../../unit';
import { Checkout } from '../checkout';
import { Fingerprint } from '../fingerprint';
import { RenderError } from '../render-sandbox';
import { Repository } from '../repository';

/** Adds all that the objects of something unread depend on. */
export type InputsOf = (inputs: Fingerprint) => void | Promise<void>;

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
  /** It uses files of the repository, if only at another revision. */
  public usesOwnFiles = false;

  public constructor(
    public readonly repository: Repository,
    /** What to blame for a source that is wrongly named. */
    public readonly origin: Origin,
    public readonly application?: Application,
  ) {}

  /** Of its Application, whose fields may be others than we read. */
  public get doubt(): Doubt | undefined {
    return this.application?.document.origin.doubt;
  }

  public use(checkout: Checkout, paths: Iterable<string>): void {
    this.usesOwnFiles ||= this.repository.owns(checkout);
    for (const path of paths) {
      const original = checkout.originalOf(path);
      if (original.checkout !== this.repository.checkout) continue;
      this.used.add(original.path);
      this.usesOwnFiles = true;
    }
  }

  public add(documents: readonly Document[]): void {
    for (const document of documents) this.documents.push(document);
  }

  /** As Argo CD parses, which lets the last of two equal keys win. */
  public parse(input: Buffer | string, file: string): Document[] {
    return parseManifests(input, file, (finding) => this.problems.push(finding));
  }

  /** Without a gap, it is something that deploys nothing. */
  public skip(reason: string, file = this.origin.file!, gap?: Gap): void {
    this.skipped.push({ file, reason, application: this.application?.name, gap });
    this.complete = false;
  }

  /** Undefined unless two sides are compared. */
  public async gapFor(error: unknown, part: string | undefined, inputsOf: InputsOf): Promise<Gap | undefined> {
    if (!this.repository.reading.compares) return undefined;
    const fingerprint = new Fingerprint();
    const { name, namespace, cluster } = this.application ?? {};
    if (this.application) fingerprint.addValue('its name or destination', [name, namespace, cluster]);
    await inputsOf(fingerprint);
    const ofMachine = error instanceof InputError && error.findings.find((each) => blameOf(each) === 'machine');
    const fix = error instanceof NotRead ? error.fix : ofMachine ? ofMachine.fix : MEND_FAULT;
    const { inputs, mentions } = fingerprint;
    return { inputs, mentions, part: error instanceof ReadInPart ? `what is remote of ${part}` : part, fix };
  }

  /** What the user leaves out is not missing, so the unit is complete without it. */
  public exclude(file: string): void {
    this.skipped.push({ file, ...EXCLUDED });
  }

  /**
   * Records what ended a source or a file: one finding, or the reason why it was skipped.
   * @param part names it within the unit
   */
  public async fail(error: unknown, part: string, inputsOf: InputsOf, file?: string): Promise<void> {
    if (!(error instanceof InputError || error instanceof NotRead)) throw error;
    const gap = await this.gapFor(error, part, inputsOf);
    if (error instanceof NotRead) return this.skip(error.message, file, gap);
    const finding = error.findings.find(isError) ?? error.findings[0];
    // A fault in a manifest or a kustomization is one whatever the Application says.
    const follows =
      finding.origin.file === this.origin.file || (error instanceof RenderError && error.program === 'helm');
    const doubt = follows ? this.doubt : undefined;
    this.problems.push(...allowingForDoubt(finding, doubt));
    const reason = doubt?.isUnfinished ? doubt.reason : `it could not be read (${finding.id})`;
    this.skip(reason, finding.origin.file, gap);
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
