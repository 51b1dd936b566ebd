// Flux gives an object no namespace unless it is told to, and creates none.
import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { groupBy, text } from '../../manifest/json';
import { BUILT_IN_KINDS } from '../../manifest/api-table';
import { labelOf, Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { isKnownFromStart } from '../../model/child-units';
import { mayBeGenerated } from '../../model/guesses/generated';
import { chanceOfNamespace, greatest, namespacesMadeByHand } from '../../model/guesses/unread-layers';
import { ObjectIndex } from '../../model/object-index';
import { isMet, resolve } from '../../model/resolve';
import { slipFor } from '../references/evidence';
import { isLiteral, isStopped } from '../references/judged';
import { isLayer, Layer, layersOf, titleOfLayer } from './layers';

/** The projects none of whose kinds is cluster-scoped, but for those that we list as such. */
const NAMESPACED = new Set(
  `argoproj.io autoscaling.k8s.io barmancloud.cnpg.io bitnami.com ceph.rook.io cert-manager.io external-secrets.io flagger.app
  fluxcd.controlplane.io gateway.envoyproxy.io gateway.networking.k8s.io grafana.integreatly.org kafka.strimzi.io keda.sh
  metallb.io monitoring.coreos.com networking.istio.io operator.victoriametrics.com postgresql.cnpg.io security.istio.io
  telemetry.istio.io traefik.containo.us traefik.io velero.io volsync.backube`.split(/\s+/),
);

const BUILT_IN = new Set(BUILT_IN_KINDS.map(({ group, kind }) => `${group}/${kind}`));

export function isSurelyNamespaced(objects: ObjectIndex, { group, kind }: Pick<Resource, 'group' | 'kind'>): boolean {
  if (objects.isClusterScoped(group, kind)) return false;
  const crd = objects.schemaSourceOf(group, kind);
  if (crd) return crd.spec?.scope === 'Namespaced';
  const isOfProject = NAMESPACED.has(group) || group.endsWith('.fluxcd.io');
  return BUILT_IN.has(`${group}/${kind}`) || (isOfProject && !/^Cluster./.test(kind));
}

function layerOf(objects: ObjectIndex, resource: Resource): Layer | undefined {
  const unit = objects.platform.unitOf(resource);
  return isLayer(unit) && isApplied(objects, resource) && isSurelyNamespaced(objects, resource) ? unit : undefined;
}

/** For each layer, its first object in each namespace. */
export function namespacesUsed(objects: ObjectIndex): Resource[] {
  const users = objects.own.filter((each) => each.namespace && layerOf(objects, each));
  return [...groupBy(users, ({ unit, namespace }) => `${namespace} ${unit}`).values()].map(([first]) => first);
}

export function objectsWithNoNamespace(objects: ObjectIndex): Finding[] {
  return objects.own.flatMap((resource) => {
    const layer = !resource.namespace && layerOf(objects, resource);
    if (!layer || layer.flux.kind !== 'Kustomization') return [];
    const cause = `${labelOf(resource)} has no namespace, and Flux has no default, so ${titleOfLayer(layer)} applies nothing`;
    const fix =
      'give it metadata.namespace, or set namespace in its kustomization.yaml or targetNamespace on that Kustomization';
    return {
      ...about(errorAt(resource, 'no-namespace', cause, fix), 'metadata.namespace'),
      sameCause: titleOfLayer(layer),
    };
  });
}

/** Someone may have made it by hand, so it is a warning, and only where the repository makes the others. */
export function missingNamespaces(objects: ObjectIndex): Finding[] {
  const layers = objects.view(layersOf);
  if (!objects.ofKind('', 'Namespace').some(({ name }) => name !== 'flux-system')) return [];
  const releases = [...layers.definitions].filter(
    ([layer, definition]) => layer.flux.kind === 'HelmRelease' && layers.isHere(layer) && !isStopped(definition),
  );
  const uses = [
    ...namespacesUsed(objects).flatMap((user) => {
      const layer = layerOf(objects, user)!;
      // The HelmRelease answers for the namespace that it installs into.
      return layer.sync?.namespace === user.namespace
        ? []
        : { user, layer, name: user.namespace, fix: 'add a Namespace of that name' };
    }),
    ...releases.flatMap(([layer, user]) => [
      {
        user,
        layer,
        name: text(layer.flux.spec.targetNamespace),
        fix: 'add a Namespace of that name, or set install.createNamespace',
      },
      { user, layer, name: text(layer.flux.spec.storageNamespace), fix: 'add a Namespace of that name' },
    ]),
  ];
  return uses.flatMap(({ user, layer, name, fix }) => {
    const address = { group: '', kind: 'Namespace', namespace: '', name };
    const resolution = resolve(objects, address);
    if (!isLiteral(name) || isMet(resolution) || resolution.mayBeThere || mayBeGenerated(objects, 'Namespace', name))
      return [];
    const slip = slipFor(objects, address);
    const isOpen =
      !isKnownFromStart(layer) ||
      objects.view(namespacesMadeByHand).has(name) ||
      greatest(resolution.unread.map((unit) => chanceOfNamespace(objects, unit, name))) === 'real';
    if (isOpen && !slip) return [];
    const cause = `${labelOf(user)} needs the namespace ${name}, which nothing creates, so on a new cluster ${titleOfLayer(layer)} fails`;
    const finding = warningAt(
      user,
      'missing-namespace',
      cause,
      slip ? `did you mean ${slip.name}?` : `${fix}, or waive this if it is made by hand`,
    );
    return { ...about(finding, 'Namespace', name), sameCause: name };
  });
}
