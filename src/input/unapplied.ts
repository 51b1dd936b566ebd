import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { list, record, text } from '../manifest/json';
import { isWithin, pathFrom } from '../manifest/root-paths';
import { parseValues } from './files';
import { readBytes } from './files/bytes';
import { unlessRefused } from './files/refusal';
import { Checkout } from './repository/checkout';
import { KUSTOMIZATION_FILES } from './repository/file-names';
import { Fingerprint } from './repository/fingerprint';
import { KustomizeInputs } from './repository/sources/kustomization';
import { InputUnit, Skipped } from './unit';

/** A kustomization with no other keys only joins its resources. */
export const LIST_KEYS = ['apiVersion', 'kind', 'metadata', 'resources'];

/**
 * A kustomization among files that are taken as they lie is not applied. Where it does more than list those files, that
 * is a gap.
 * @param root the real path of the repository's top
 */
export function withUnappliedKustomizations(unit: InputUnit, root: string): InputUnit {
  const withGap = (skipped: Skipped): Skipped => {
    const { file } = skipped;
    if (skipped.isExcluded || !KUSTOMIZATION_FILES.includes(basename(file))) return skipped;
    const folder = resolve(dirname(file));
    const fields = record(unlessRefused(() => parseValues(readBytes(file), file, () => {}))?.[0]);
    const read = [...new Set(unit.documents.map(({ origin }) => resolve(origin.file!)))].filter((each) =>
      isWithin(folder, each),
    );
    const resources = list(fields.resources).map(text);
    const names = (resource: string, each: string): boolean => isWithin(resolve(folder, resource), each);
    const unlisted = read.filter((each) => !resources.some((resource) => names(resource, each)));
    const beyond = resources.filter((resource) => !read.some((each) => names(resource, each)));
    const others = Object.entries(fields).filter(([key]) => !LIST_KEYS.includes(key));
    if (others.length + unlisted.length + beyond.length === 0) return skipped;

    const fingerprint = new Fingerprint();
    fingerprint.addValue(basename(file), [
      Object.fromEntries(others),
      beyond,
      unlisted.map((each) => pathFrom(folder, each)),
    ]);
    const checkout = new Checkout(root, String);
    for (const input of new KustomizeInputs(checkout, pathFrom(root, realpathSync.native(folder))).files) {
      if (!read.includes(resolve(root, input))) fingerprint.addFile(checkout, input);
    }
    const fix = 'compare the output of "kubectl kustomize" for both sides';
    return { ...skipped, gap: { inputs: fingerprint.inputs, fix } };
  };
  return { ...unit, skipped: unit.skipped.map(withGap) };
}
