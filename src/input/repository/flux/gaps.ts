// What the objects of a Kustomization depend on, for the part of them that a comparison cannot see.
import { posix } from 'node:path';
import { groupBy, list, record, text, Untyped } from '../../../manifest/json';
import { Document, nameOf } from '../../../manifest/resource';
import { FluxObject, sourceNameOf } from '../../../model/flux';
import { unlessRefused } from '../../files/refusal';
import { Skipped } from '../../unit';
import { Checkout } from '../checkout';
import { Fingerprint } from '../fingerprint';
import { KustomizeBuild } from '../sources/kustomize-build';
import { SourceReader } from '../sources/source-reader';
import { withKustomization } from './generator';
import { HeldObjects } from './held';
import { pathOf } from './path';
import { addressOf } from './sources';
import { entriesOf, Variables } from './variables';

/** These say when and how the objects are applied, and not what they are. Any other field counts. */
const OPERATION = new Set(
  `interval retryInterval timeout suspend dependsOn wait healthChecks healthCheckExprs prune force deletionPolicy
  serviceAccountName decryption secretRef certSecretRef proxySecretRef verify provider maxHistory driftDetection
  rollback`.split(/\s+/),
);

function withoutOperation(spec: unknown): [string, Untyped][] {
  return Object.entries(record(spec)).filter(([key]) => !OPERATION.has(key));
}

/** A source, a ConfigMap or a Secret. */
export function addReferred(inputs: Fingerprint, flux: FluxObject, cluster: HeldObjects, reference: Untyped): void {
  const { kind, namespace, name } = sourceNameOf(reference, flux.document);
  const found = cluster.find(kind, namespace, name);
  if (found) addFound(inputs, found);
}

export function addFound(inputs: Fingerprint, found: Document): void {
  const { body } = found;
  inputs.addValue(`${body.kind}/${nameOf(body)}`, [Object.fromEntries(withoutOperation(body.spec)), entriesOf(found)]);
}

export function addSpec(inputs: Fingerprint, spec: Untyped): void {
  for (const [key, value] of withoutOperation(spec))
    inputs.addValue(`spec.${key}`, key === 'path' ? pathOf(spec) : value);
}

export function addDefinition(inputs: Fingerprint, flux: FluxObject, cluster: HeldObjects): void {
  const { kind, namespace, name, spec } = flux;
  inputs.addValue('its name', [kind, namespace, name]);
  addSpec(inputs, spec);
  for (const reference of list(spec.postBuild?.substituteFrom)) addReferred(inputs, flux, cluster, reference);
}

/** The files on its path, and those of its components. */
export async function addFolderAt(
  inputs: Fingerprint,
  reader: SourceReader,
  checkout: Checkout,
  { spec }: FluxObject,
): Promise<void> {
  const top = pathOf(spec);
  for (const path of [top, ...list(spec.components).map((each) => pathOf({ path: posix.join(top, text(each)) }))]) {
    if (reader.repository.excludes(checkout, path) || !unlessRefused(() => checkout.isFolder(path))) continue;
    try {
      (await KustomizeBuild.at(reader, { checkout: withKustomization(checkout, path), path }, {})).addTo(inputs);
    } catch (error) {
      inputs.addObstacle(error);
      inputs.addFolder(checkout, path);
    }
  }
}

function watching(definition: Document, name: string, value: unknown, reason: string, fix: string): Skipped {
  const inputs = new Fingerprint();
  inputs.addValue(name, value);
  return { file: definition.origin.file!, reason, gap: { inputs: inputs.inputs, definition, fix, mayComeAndGo: true } };
}

/** A new value of such a variable changes objects, which show only its name. */
export function hiddenValueGaps({ byName }: Variables, used: ReadonlySet<string>): Skipped[] {
  const reason = 'it is a variable of postBuild, and no secret value is put into objects';
  const fix = 'look at the objects that use it';
  return [...groupBy(used, (name) => byName.get(name)!.source!)].flatMap(([source, names]) =>
    names.map((name) => watching(source, name, entriesOf(source)[name], reason, fix)),
  );
}

/** The working tree stands for the source that a cluster starts from, so a new address would pass unseen. */
export function startGap(source: Document): Skipped {
  const reason = 'the cluster starts from it, so it is read as the working tree';
  return watching(
    source,
    'its URL or ref',
    addressOf(record(source.body.spec)),
    reason,
    'compare the two revisions themselves',
  );
}
