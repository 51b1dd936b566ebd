import { FLUX } from '../deployers/flux';
import { FLUX_HELM } from '../deployers/flux/helm-controller';
import { Deployer } from '../deployers/deployer';
import { KubeObject, list, record, text, Untyped } from '../manifest/json';
import { Document, groupOf, nameOf } from '../manifest/resource';

const GROUPS = { Kustomization: 'kustomize.toolkit.fluxcd.io', HelmRelease: 'helm.toolkit.fluxcd.io' } as const;

/** Names a Kustomization or a HelmRelease in the cluster that holds it. */
export interface FluxName {
  readonly kind: keyof typeof GROUPS;
  /** Empty where nothing that was read gives it one. */
  readonly namespace: string;
  readonly name: string;
}

/** A Kustomization or a HelmRelease, as it reaches the cluster: after the patches and variables of what applies it. */
export interface FluxObject extends FluxName {
  readonly spec: Untyped;
  /** Always of its own kind. */
  readonly dependsOn: readonly FluxName[];
  readonly document: Document;
}

export function isFluxObject({ apiVersion, kind }: KubeObject): boolean {
  return Object.hasOwn(GROUPS, kind) && GROUPS[kind as FluxName['kind']] === groupOf(apiVersion);
}

/** What the Flux Operator or Weave's controller makes other objects from. */
export function isFluxTemplate({ apiVersion, kind }: KubeObject): boolean {
  return ['fluxcd.controlplane.io/ResourceSet', 'templates.weave.works/GitOpsSet'].includes(
    `${groupOf(apiVersion)}/${kind}`,
  );
}

/** @param document one for which `isFluxObject` holds */
export function fluxObjectOf(document: Document): FluxObject {
  const { body } = document;
  const [kind, namespace, spec] = [body.kind as FluxName['kind'], text(body.metadata?.namespace), record(body.spec)];
  const dependsOn = list(spec.dependsOn).map((each) => ({
    kind,
    namespace: text(each?.namespace) || namespace,
    name: text(each?.name),
  }));
  return { kind, namespace, name: nameOf(body), spec, dependsOn, document };
}

/** Also what messages call it. */
export function fluxKeyOf({ kind, namespace, name }: FluxName): string {
  return `${kind} ${namespace && `${namespace}/`}${name}`;
}

export interface SourceName {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** @param from the object that has the reference, whose namespace is the default */
export function sourceNameOf(reference: Untyped, from: Document): SourceName {
  const namespace = text(reference?.namespace) || text(from.body.metadata?.namespace);
  return { kind: text(reference?.kind), namespace, name: text(reference?.name) };
}

/** Where it takes its files or its chart from. */
export function fluxSourceOf({ spec, document }: FluxObject): SourceName {
  return sourceNameOf(spec.sourceRef ?? spec.chartRef ?? spec.chart?.spec?.sourceRef, document);
}

/** Whether either of Flux's controllers is the deployer. */
export function isFlux(deployer: Deployer | undefined): boolean {
  return deployer === FLUX || deployer === FLUX_HELM;
}

/** What Helm knows a release by. helm-controller uninstalls the old release when any of the three changes. */
export interface ReleaseTarget {
  readonly name: string;
  readonly namespace: string;
  readonly storageNamespace: string;
}

/** The name is not yet shortened to Helm's 53 characters. */
export function releaseTargetOf({ name, namespace, spec }: FluxObject): ReleaseTarget {
  const target = text(spec.targetNamespace);
  return {
    name: text(spec.releaseName) || (target ? `${target}-${name}` : name),
    namespace: target || namespace,
    storageNamespace: text(spec.storageNamespace) || namespace,
  };
}
