// The kustomization.yaml that kustomize-controller builds: the one at the path, or one that it writes, with the spec in it.
import { posix } from 'node:path';
import { list, record, text, Untyped } from '../../../manifest/json';
import { Checkout, isUnder } from '../checkout';
import { KUSTOMIZATION_FILES } from '../file-names';
import { kustomizationIn } from '../sources/kustomization';
import { WITH_ORIGINS } from '../sources/kustomize-copy';
import { Fields, fold } from '../sources/kustomize-fields';

/** Flux drops any other, where Kustomize itself would refuse it. */
const KNOWN_FIELDS = new Map(
  `apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels commonAnnotations
  patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars sortOptions resources
  components crds bases configMapGenerator secretGenerator helmGlobals helmCharts helmChartInflationGenerator
  generatorOptions configurations generators transformers validators buildMetadata`
    .split(/\s+/)
    .map((name) => [fold(name), name]),
);

/** A checkout with one more file, which messages know by its folder. */
class WithGenerated extends Checkout {
  public constructor(
    base: Checkout,
    private readonly file: string,
    private readonly content: Buffer,
  ) {
    super(base.root, (path) => base.shown(path === file ? posix.dirname(path) : path), base.absent, base.view);
  }

  public override real(path: string): string | undefined {
    return path === this.file ? path : super.real(path);
  }

  public override isFile(path: string): boolean {
    return path === this.file || super.isFile(path);
  }

  public override isFolder(path: string): boolean {
    return path !== this.file && super.isFolder(path);
  }

  public override read(path: string): Buffer {
    return path === this.file ? this.content : super.read(path);
  }
}

/** Each YAML file at any depth, but a folder with a kustomization as a whole. */
function resourcesIn(checkout: Checkout, folder: string): string[] {
  return checkout.entries(folder).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (!entry.isDirectory()) return /\.ya?ml$/.test(path) ? path : [];
    return kustomizationIn(checkout, path) ? path : resourcesIn(checkout, path);
  });
}

/** The checkout, in which the folder has a kustomization. */
export function withKustomization(checkout: Checkout, folder: string): Checkout {
  if (kustomizationIn(checkout, folder)) return checkout;
  checkout.need((absent) => isUnder(folder, absent.path));
  const resources = resourcesIn(checkout, folder).map((path) => `./${posix.relative(folder, path)}`);
  return new WithGenerated(
    checkout,
    posix.join(folder, KUSTOMIZATION_FILES[0]),
    Buffer.from(JSON.stringify({ resources })),
  );
}

/** A new tag drops the old digest, and a new digest the old tag. */
function withImages(written: readonly Untyped[], overrides: readonly Untyped[]): Untyped[] {
  const images = [...written];
  for (const { name, newName, newTag, digest } of overrides.map(record)) {
    const at = images.findIndex((each) => each?.name === name);
    const given = { name, ...(newName && { newName }), ...((newTag || digest) && { newTag, digest }) };
    if (at < 0) images.push(given);
    else images[at] = { ...images[at], ...given };
  }
  return images;
}

/** The part of a spec that goes into the kustomization. Two Kustomizations that agree in it build the same. */
export function editsOf(spec: Untyped, components: readonly string[]): Fields {
  const { targetNamespace, namePrefix, nameSuffix, images, buildMetadata } = spec;
  return {
    namespace: targetNamespace,
    namePrefix,
    nameSuffix,
    images,
    buildMetadata,
    components,
    patches: list(spec.patches).map((each) => ({ patch: each?.patch, target: each?.target })),
    // These two are of the API's beta versions.
    patchesStrategicMerge: list(spec.patchesStrategicMerge).map((each) => JSON.stringify(each)),
    patchesJson6902: list(spec.patchesJson6902).map((each) => ({
      patch: JSON.stringify(each?.patch),
      target: each?.target,
    })),
  };
}

export function withEdits(written: Fields, edits: Fields): Fields {
  const fields: Record<string, Untyped> = {};
  for (const [key, value] of Object.entries(written)) {
    const name = KNOWN_FIELDS.get(fold(key));
    if (name) fields[name] = value;
  }
  // Flux's way to keep Kustomize from refusing an empty file.
  if (list(fields.resources).length === 0) fields.buildMetadata = [WITH_ORIGINS];
  for (const key of ['namespace', 'namePrefix', 'nameSuffix']) if (text(edits[key])) fields[key] = edits[key];
  for (const key of ['patches', 'components', 'patchesStrategicMerge', 'patchesJson6902'])
    if (edits[key].length > 0) fields[key] = [...list(fields[key]), ...edits[key]];
  if (list(edits.images).length > 0) fields.images = withImages(list(fields.images), edits.images);
  if (list(edits.buildMetadata).length > 0) fields.buildMetadata = edits.buildMetadata;
  return fields;
}
