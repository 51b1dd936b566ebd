// What the objects of a source depend on, for one that could not be read. Too much here refuses a harmless change, and
// too little lets one pass unseen.
import { posix } from 'node:path';
import { list, record, text, Untyped } from '../../../manifest/json';
import { decodeLoosely } from '../../files/decode';
import { unlessRefused } from '../../files/refusal';
import { Checkout } from '../checkout';
import { CHART_FILE, isDocumentation } from '../file-names';
import { Fingerprint } from '../fingerprint';
import { localChart, withDependencies } from './chart';
import { RepositoryPath } from './helm-values';
import { kustomizationIn } from './kustomization';
import { KustomizeBuild } from './kustomize-build';
import { SourceReader } from './source-reader';

const CHART_DATA = ['Chart.yaml', 'values.yaml', 'requirements.yaml'];
const CHART_PART = /^((templates|charts|crds)\/|(Chart\.lock|requirements\.lock|values\.schema\.json|\.helmignore)$)/;

/** @param valuesAreKnown an Application names its values files, so the others in the chart's folder do not count */
export function addChart(fingerprint: Fingerprint, { checkout, path }: RepositoryPath, valuesAreKnown: boolean): void {
  try {
    for (const { folder, files } of withDependencies(localChart(checkout, path))) {
      const templates = files.filter((file) => file.includes('templates/'));
      const readsFiles = templates.some((file) => checkout.read(posix.join(folder, file)).includes('Files'));
      for (const file of files) {
        const counts = CHART_PART.test(file) || ((readsFiles || !valuesAreKnown) && !isDocumentation(file));
        if (CHART_DATA.includes(file)) fingerprint.addData(checkout, posix.join(folder, file));
        else if (counts) fingerprint.addFile(checkout, posix.join(folder, file));
      }
    }
  } catch (error) {
    fingerprint.addObstacle(error);
    fingerprint.addFolder(checkout, path);
  }
}

/** For a folder that we do not know how it is rendered: all that it holds, and all that that refers to. */
export async function addAnyFolder(
  fingerprint: Fingerprint,
  reader: SourceReader,
  place: RepositoryPath,
): Promise<void> {
  const { checkout, path } = place;
  fingerprint.addFolder(checkout, path);
  if (unlessRefused(() => kustomizationIn(checkout, path)))
    (await KustomizeBuild.at(reader, place, {})).addTo(fingerprint);
  if (unlessRefused(() => checkout.isFile(posix.join(path, CHART_FILE)))) addChart(fingerprint, place, false);
}

/** A Jsonnet file, its options and all that it imports. */
export function addJsonnet(fingerprint: Fingerprint, checkout: Checkout, top: string, options: Untyped): void {
  fingerprint.addValue('its Jsonnet options', options);
  const libraries = list(record(options).libs).map(text);
  const files = new Set([top]);
  for (const file of files) {
    fingerprint.addFile(checkout, file);
    const content = unlessRefused(() => decodeLoosely(checkout.read(file))) ?? '';
    for (const [, name] of content.matchAll(/\bimport(?:str|bin)?\s*@?["']([^"']+)["']/g)) {
      for (const folder of [posix.dirname(file), ...libraries]) {
        try {
          const path = checkout.real(checkout.locate(folder, name));
          if (path !== undefined) files.add(path);
        } catch (error) {
          fingerprint.addObstacle(error);
        }
      }
    }
  }
}
