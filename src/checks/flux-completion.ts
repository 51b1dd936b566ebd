// What a Flux Kustomization adds to objects on their way to the cluster. We do not apply it, so we cannot miss it.
import { posix } from 'node:path';
import { Finding } from '../findings/finding';
import { KubeObject, leavesOf, list, text } from '../manifest/json';
import { nameOf } from '../manifest/resource';
import { keyedView, ObjectIndex } from '../model/object-index';
import { Unit } from '../model/unit';

function kustomizations({ all, platform }: ObjectIndex): KubeObject[] {
  return [...new Set([...all, ...platform.units.flatMap(({ documents }) => documents)].map(({ body }) => body))].filter(
    ({ kind, apiVersion }) => kind === 'Kustomization' && apiVersion.startsWith('kustomize.toolkit.'),
  );
}

/** A view: the words of each patch. Patches often give a kind its defaults. */
function patches(objects: ObjectIndex): Set<string>[] {
  const all = objects.view(kustomizations).flatMap(({ spec }) => list(spec?.patches));
  return [...new Set(all.map((patch) => leavesOf(patch).join(' ')))].map((patch) => new Set(patch.split(/\W+/)));
}

/** Whether some patch mentions the kind, and each key of the field if one is given. */
export function isPatchedByFlux(objects: ObjectIndex, kind: string, field = ''): boolean {
  const needed = [kind, ...(field.replace(/\[.*?\]/g, '').match(/\w+/g) ?? [])];
  return objects.view(patches).some((words) => needed.every((word) => words.has(word)));
}

/** A view: the folders, each with a final slash, that get a `targetNamespace`. */
function foldersWithNamespace(objects: ObjectIndex): Set<string> {
  const specs = objects.view(kustomizations).flatMap(({ spec }) => (spec?.targetNamespace ? spec : []));
  return new Set(specs.map(({ path }) => posix.join('.', text(path), '/')));
}

const accountsIn = keyedView(
  (_, { documents }: Unit) =>
    new Set(documents.flatMap(({ body }) => (body.kind === 'ServiceAccount' ? nameOf(body) : []))),
);

/** Kustomize gives its namespace to a subject that is the default account, or one of the same build. */
export function isMendedByTargetNamespace(
  objects: ObjectIndex,
  { resource, subject: [field, value] = [] }: Finding,
): boolean {
  const position = value == null ? /^subjects\[(\d+)\]\.namespace$/.exec(text(field))?.[1] : undefined;
  const unit = position && resource && objects.platform.unitOf(resource);
  if (!unit || unit.application || !objects.view(foldersWithNamespace).has(text(unit.source))) return false;
  const name = resource.body.subjects[position]?.name;
  return name === 'default' || accountsIn(objects, unit).has(name);
}
