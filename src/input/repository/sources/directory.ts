import { posix } from 'node:path';
import { InputError } from '../../../findings/finding';
import { matchesGlob } from '../../../manifest/glob';
import { text, Untyped } from '../../../manifest/json';
import { decodeLoosely } from '../../files/decode';
import { refusal } from '../../files/refusal';
import { NotRead } from '../../unit';
import { Checkout, isUnder, NeedsAbsent } from '../checkout';
import { KUSTOMIZATION_FILES } from '../file-names';
import { addJsonnet } from './source-inputs';
import { InputsOf, SourceReader } from './source-reader';

const SKIP_MARKER = '+argocd:skip-file-rendering';

function readFile(reader: SourceReader, checkout: Checkout, path: string): void {
  if (!checkout.isFile(path)) return;
  reader.use(checkout, [path, checkout.real(path)!]);
  const bytes = checkout.read(path);
  if (bytes.includes(SKIP_MARKER)) return;
  if (path.endsWith('.jsonnet')) throw new NotRead('Jsonnet is not evaluated');
  try {
    reader.add(reader.parse(bytes, checkout.shown(path)));
  } catch (error) {
    // Argo CD's own test of whether a file that it cannot read was meant as a manifest.
    const content = decodeLoosely(bytes);
    const isMeant = ['apiVersion', 'kind', 'metadata'].every((key) => new RegExp(`${key}"?:`).test(content));
    const isObject = /^apiVersion:/m.test(content) && /^kind:/m.test(content);
    if (isObject && KUSTOMIZATION_FILES.includes(posix.basename(path))) {
      const cause = 'the source has directory options, so Argo CD does not build this file, and fails to apply it';
      const fix = 'remove those options, or add this file to directory.exclude';
      throw refusal({ file: checkout.shown(path) }, { id: 'invalid-source', cause, fix });
    }
    if (isMeant || isObject || !(error instanceof InputError)) throw error;
    if (path.endsWith('.json')) {
      const cause = 'it is no manifest, and Argo CD fails on any such JSON file in the folder of a source';
      const fix = 'move it, or add it to directory.exclude';
      throw refusal({ file: checkout.shown(path) }, { id: 'not-a-manifest', cause, fix });
    }
  }
}

/** Reads a folder of plain manifests with an Application's `directory` options. */
export async function readDirectory(
  reader: SourceReader,
  checkout: Checkout,
  folder: string,
  options: Untyped,
): Promise<void> {
  const [include, exclude] = [text(options.include), text(options.exclude)];
  const isSelected = (path: string): boolean => {
    const name = posix.relative(folder, path);
    if (!/\.(ya?ml|json|jsonnet)$/.test(name) || (name.includes('/') && options.recurse !== true)) return false;
    return !(exclude && matchesGlob(exclude, name)) && (!include || matchesGlob(include, name));
  };
  for (const path of checkout.files(folder, () => options.recurse === true).filter(isSelected)) {
    try {
      if (reader.repository.excludes(checkout, path)) reader.exclude(checkout.shown(path));
      else readFile(reader, checkout, path);
    } catch (error) {
      const inputsOf: InputsOf = (inputs) =>
        path.endsWith('.jsonnet')
          ? addJsonnet(inputs, checkout, path, options.jsonnet)
          : inputs.addFile(checkout, path);
      await reader.fail(error, path, inputsOf, checkout.shown(path));
    }
  }
  for (const absent of checkout.absent) {
    const { path, isSubmodule } = absent;
    if (!isUnder(folder, path) || reader.repository.excludes(checkout, path)) continue;
    const ids = new Map(
      [...absent.ids].filter(([file]) => (isSubmodule ? options.recurse === true : isSelected(file))),
    );
    if (ids.size > 0)
      await reader.fail(new NeedsAbsent(absent, checkout.shown(path)), path, (inputs) =>
        inputs.addAbsent({ ...absent, ids }),
      );
  }
  if (reader.documents.length + reader.skipped.length === 0) {
    const cause = `the source ${checkout.shown(folder)} holds no manifest that Argo CD would read`;
    const fix = options.recurse ? 'check its path, include and exclude' : 'check its path, or set directory.recurse';
    reader.problems.push({ id: 'empty-source', severity: 'warning', origin: reader.origin, cause, fix });
  }
}
