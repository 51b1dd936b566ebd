// The Kustomizations that a FluxSync wrote, as the units of an output folder.
import { posix, resolve } from 'node:path';
import { FLUX_ROOT } from '../manifest/annotations';
import { text } from '../manifest/json';
import { annotationOf, documentsIn } from '../manifest/resource';
import { deploymentByFlux } from '../model/child-units';
import { FluxObject, fluxObjectOf, isFluxObject } from '../model/flux';
import { emptyUnit, Unit } from '../model/unit';
import { StoredChart } from './charts';
import { FLUX_FOLDER } from './format';

type Stored = Unit & Partial<StoredChart>;

/** The folder that a child applies, given where its root's lies. */
export function folderOfChild(root: FluxObject, child: FluxObject, folderOfRoot: string): string {
  return resolve(folderOfRoot, posix.relative(text(root.spec.path), text(child.spec.path)));
}

function fluxObjectsIn({ documents }: Unit): FluxObject[] {
  return documents.filter(({ body }) => isFluxObject(body)).map(fluxObjectOf);
}

/** A header names only the Kustomization. The rest is in that object, where it was read too. */
export function withKustomizations<U extends Stored>(units: readonly U[]): U[] {
  const stored = new Map(
    units.flatMap((unit) =>
      unit.kustomization ? [[resolve(unit.documents[0].origin.file ?? '', '..'), unit] as const] : [],
    ),
  );
  if (stored.size === 0) return [...units];
  const replacements = new Map<U, U[]>();
  for (const home of units.filter(({ bundleName, kustomization }) => bundleName && !kustomization)) {
    for (const flux of fluxObjectsIn(home).filter(({ document }) => annotationOf(document.body, FLUX_ROOT))) {
      const folder = resolve(flux.document.origin.file ?? '', '..', FLUX_FOLDER, flux.name);
      const own = stored.get(folder);
      if (!own) continue;
      const root = { ...own, ...deploymentByFlux(flux), parent: home, root: own.name, after: [home.name] };
      const children = fluxObjectsIn(own).map((child) => ({
        child,
        found: stored.get(folderOfChild(flux, child, folder)),
      }));
      // One with no objects is told from its namesakes in other folders as its root is.
      const names = new Map(
        children.map(({ child, found }) => [
          child.name,
          found?.name ?? `${child.name}${own.name === flux.name ? '' : ` of ${own.name}`}`,
        ]),
      );
      const sites = new Set([home.site, ...children.flatMap(({ found }) => found?.site ?? [])]);
      const around = units.filter((unit) => unit !== own && (sites.has(unit.site) || unit.site === home.outerSite));
      const made = children.map(({ child, found }) => ({
        ...(found ?? { ...own, ...emptyUnit(names.get(child.name)!), site: own.site, bundleName: undefined }),
        ...deploymentByFlux(child),
        kustomization: child.name,
        tracked: child.spec.prune === true ? documentsIn(around) : undefined,
        parent: root,
        root: root.name,
        after: child.dependsOn.flatMap(({ name }) => (name === flux.name ? root.name : (names.get(name) ?? []))),
        uses: [],
      }));
      replacements.set(own, [root, ...made]);
      for (const { found } of children) if (found) replacements.set(found, []);
    }
  }
  return units.flatMap((unit) => replacements.get(unit) ?? [unit]);
}
