// A folder for each Kustomization. Each lists its files, so that Flux fails on a lost one and deletes nothing.
import { posix } from 'node:path';
import { headerComments, KUSTOMIZATION_FILE, TRACKED_FILE } from '../bundle/format';
import { BundleFile, ChartHeader, Entry, render } from '../bundle/render';
import { toYaml, yamlComment } from '../bundle/yaml-writer';
import { ChartUnit, Output } from '../chart/handover';
import { compareText, KubeObject, memoize } from '../manifest/json';
import { PlannedObject } from '../plan/plan';
import { Arrangement } from './arrangement';
import { folderOf } from './kustomization';
import { fittedName } from './names';

function kustomizationFile(folder: string, header: ChartHeader, resources: readonly string[]): BundleFile {
  const body = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources };
  const comments = headerComments({ ...header, next: undefined }).map(yamlComment);
  return { name: `${folder}/${KUSTOMIZATION_FILE}`, content: Buffer.from(comments.join('') + toYaml(body)) };
}

function entriesOf(bodies: readonly KubeObject[]): Entry[] {
  return bodies.map((body) => ({ resource: { body, origin: {} } }));
}

/** Without what speaks of waves. */
function entryOf({ resource, order }: PlannedObject): Entry {
  const { release, source, slow, facts, edges } = order ?? {};
  const declared = edges?.filter(({ guess }) => !guess);
  return { resource, order: { release, source, slow, facts, edges: declared?.length ? declared : undefined } };
}

export function filesOf({ settings, home, bootstrap, children }: Arrangement, output: Output): BundleFile[] {
  const headerFor = (unit: ChartUnit, flux: string): ChartHeader => {
    const { chart, after, uses, cluster, kubeVersion, app, next } = output.headerOf(unit);
    return { chart, after, uses, flux, cluster, kubeVersion, app, next };
  };
  const folder = (unit: ChartUnit, name: string, file: string, entries: readonly Entry[]): BundleFile[] => {
    const [path, header] = [folderOf(unit.site, name), headerFor(unit, name)];
    if (entries.length === 0) return [kustomizationFile(path, header, [])];
    return [{ name: `${path}/${file}`, content: render(header, entries) }, kustomizationFile(path, header, [file])];
  };
  const placedOf = memoize((unit: ChartUnit) => output.planOf(unit).placed);
  const kustomizations = children.toSorted((a, b) => compareText(a.name, b.name)).map((each) => each.kustomization);
  const entry = fittedName(settings.name, '.bootstrap');
  const entryFolder = folderOf(home.site, entry);
  const ofBootstrap = bootstrap.flatMap(output.filesOf).map((file) => posix.relative(entryFolder, file));
  return [
    kustomizationFile(entryFolder, headerFor(home, entry), ofBootstrap),
    ...folder(home, settings.name, home.name + output.extension, entriesOf(kustomizations)),
    ...children.flatMap(({ name, unit, members, tracked }) => {
      if (tracked) return folder(unit, name, TRACKED_FILE, entriesOf(tracked));
      const own = placedOf(unit).filter(({ resource }) => members.has(resource.key));
      return folder(unit, name, unit.name + output.extension, own.map(entryOf));
    }),
  ];
}
