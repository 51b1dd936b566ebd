import { posix } from 'node:path';
import { InputError } from '../../findings/finding';
import { getOrInsert, withSortedKeys } from '../../manifest/json';
import { parseValues } from '../files';
import { digestOf, digestOfFile } from '../files/digest';
import { unlessRefused } from '../files/refusal';
import { NotRead } from '../unit';
import { Absent, Checkout, isUnder, NeedsAbsent } from './checkout';
import { isDocumentation } from './file-names';
import { Mentions } from './mentions';

/** What the objects of something unread depend on. Two sides that agree in it deploy the same, whatever that is. */
export class Fingerprint {
  public readonly mentions = new Mentions();
  private readonly digests = new Map<string, Set<string>>();

  public get inputs(): Map<string, string> {
    return new Map([...this.digests].map(([name, all]) => [name, [...all].sort().join()]));
  }

  /** @param name how a message names it */
  public addValue(name: string, value: unknown): void {
    this.add(name, digestOf(JSON.stringify(withSortedKeys(value ?? null))));
  }

  public addFile(checkout: Checkout, path: string): void {
    const isInside = unlessRefused(() => checkout.isFile(path));
    if (isInside !== false) this.add(path, digestOfFile(posix.join(checkout.root, path), !!isInside));
  }

  /** For a file that is only parsed, so that its comments and layout change nothing. */
  public addData(
    checkout: Checkout,
    path: string,
    parse: (bytes: Buffer, file: string) => unknown[] = parseValues,
  ): void {
    const values = unlessRefused(() => parse(checkout.read(path), path));
    if (values) this.addValue(path, values);
    else this.addFile(checkout, path);
  }

  /** For a file of Helm values. */
  public addValues(checkout: Checkout, path: string): void {
    this.addData(checkout, path, (bytes, file) => {
      const values = parseValues(bytes, file);
      this.mentions.add(values);
      return values;
    });
  }

  /** All that lies in it or is linked from it, apart from what is written for people. */
  public addFolder(
    checkout: Checkout,
    folder: string,
    counts = (file: string): boolean => !isDocumentation(file),
  ): void {
    const seen = new Set<string>();
    const visit = (path: string): void => {
      if (!unlessRefused(() => checkout.isFolder(path))) return void (counts(path) && this.addFile(checkout, path));
      if (seen.size === seen.add(checkout.real(path)!).size) return;
      for (const { name } of unlessRefused(() => checkout.entries(path)) ?? []) {
        if (name !== 'node_modules') visit(posix.join(path, name));
      }
    };
    visit(folder);
    for (const absent of checkout.absent) {
      if (isUnder(folder, absent.path) || isUnder(absent.path, folder)) this.addAbsent(absent);
    }
  }

  public addAbsent({ ids }: Absent): void {
    ids.forEach((id, path) => isDocumentation(path) || this.add(path, id));
  }

  /** For what ended the search for inputs. Whatever named the thing that could not be reached has been added. */
  public addObstacle(error: unknown): void {
    if (error instanceof NeedsAbsent) this.addAbsent(error.absent);
    else if (!(error instanceof InputError || error instanceof NotRead)) throw error;
  }

  private add(name: string, digest: string): void {
    getOrInsert(this.digests, name, () => new Set()).add(digest);
  }
}
