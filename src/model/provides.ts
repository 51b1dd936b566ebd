// What each object brings into being besides itself: other objects, and kinds.
import { listAnnotation, PROVIDES } from '../manifest/annotations';
import { KubeObject, text } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { annotationOf, groupOf, isCrd, isKind, Resource } from '../manifest/resource';
import { annotated } from './annotated';
import { isApplied } from './applied';
import { shimCertificatesOf } from './certificate-shim';
import { deployedBy, isReadWhole } from './child-units';
import { CERT_MANAGER } from './ecosystems/cert-manager';
import { KnownKind } from './ecosystems/ecosystem';
import { SERVING_CERTIFICATE } from './ecosystems/openshift';
import { customKinds, knowledge } from './knowledge';
import { ObjectIndex } from './object-index';
import { addressesOf } from './placeholders';
import { exactPatternsOf, kindNamesDefinedBy, kindsBroughtBy } from './provided-kinds';
import { Address } from './references/reference';

export interface MadeObject extends Address {
  readonly maker: Resource;
  /** The facts that say so, if any do. */
  readonly facts?: KnownKind;
  /** cert-manager makes it, which may take long. */
  readonly isCertificate?: boolean;
}

export interface ProvidedKind {
  /** `group/Kind`, `group/*` or `*.domain/*`, and for a template the kind's name alone. */
  readonly pattern: string;
  readonly provider: Resource;
  /** The provider is its CRD or APIService, says so in an annotation, is known to install it, or deploys its CRD. */
  readonly by: 'definition' | 'annotation' | 'facts' | 'source';
}

export interface Provisions {
  readonly objects: MadeObject[];
  readonly kinds: ProvidedKind[];
}

/** The Secrets that cert-manager writes for a Certificate, or for a route or a Gateway that asks it to. */
export function certificateSecretsOf(objects: ObjectIndex, resource: Resource): Address[] {
  const { namespace, body } = resource;
  if (isKind(resource, CERT_MANAGER, 'Certificate')) {
    const name = text(body.spec?.secretName);
    return name ? [{ group: '', kind: 'Secret', namespace, name }] : [];
  }
  return shimCertificatesOf(objects, resource).map(({ name }) => ({ group: '', kind: 'Secret', namespace, name }));
}

/** Whether an object is the CRD of this kind. */
export function definesKind(body: KubeObject, { group, kind }: Pick<Resource, 'group' | 'kind'>): boolean {
  return isCrd({ body }) && body.spec?.group === group && body.spec.names?.kind === kind;
}

function definedKindOf(body: KubeObject): string[] {
  const { apiVersion, kind, spec } = body;
  if (isCrd({ body })) return [`${text(spec?.group)}/${text(spec?.names?.kind)}`];
  // One with no Service only registers what the API server has already.
  return kind === 'APIService' && groupOf(apiVersion) === 'apiregistration.k8s.io' && spec?.service
    ? [`${text(spec.group)}/*`]
    : [];
}

/** The objects whose kind this CRD or APIService defines. */
export function resourcesDefinedBy(objects: ObjectIndex, { body }: Resource): readonly Resource[] {
  const [group, kind] = definedKindOf(body)[0]?.split('/') ?? [];
  return kind === '*' ? objects.kinds.filter(([first]) => first.group === group).flat() : objects.ofKind(group, kind);
}

/** The kinds that the facts say an object installs. */
export function kindsInstalledBy(objects: ObjectIndex, body: KubeObject): string[] {
  const own = exactPatternsOf(groupOf(body.apiVersion), body.kind);
  return objects
    .view(knowledge)
    .about(body)
    .flatMap((facts) => {
      const brought = kindsBroughtBy(objects.view(knowledge), body, facts);
      // A tool that manages its own release is running already.
      return facts.installs && own.some((pattern) => brought.includes(pattern)) ? [] : brought;
    });
}

/** What exists once an object has been applied and has done its work. */
export function provides(objects: ObjectIndex, resource: Resource): Provisions {
  const { group, namespace, body } = resource;
  if (!isApplied(objects, resource)) return { objects: [], kinds: [] };
  const known = isBuiltInGroup(group) ? [] : objects.view(knowledge).about(body);
  const made = (address: Address, more: Partial<MadeObject> = {}): MadeObject => {
    return {
      group: address.group,
      kind: address.kind,
      namespace: address.namespace,
      name: address.name,
      maker: resource,
      ...more,
    };
  };
  const provided = (patterns: readonly string[], by: ProvidedKind['by']): ProvidedKind[] =>
    patterns.map((pattern) => ({ pattern, provider: resource, by }));
  const installed = known.length > 0 && !isReadWhole(objects, resource) ? kindsInstalledBy(objects, body) : [];
  const serving = isKind(resource, '', 'Service') && annotationOf(body, SERVING_CERTIFICATE);
  return {
    objects: [
      ...known.flatMap((facts) =>
        (facts.makes ?? []).flatMap((related) => addressesOf(related, resource)).map((each) => made(each, { facts })),
      ),
      ...certificateSecretsOf(objects, resource).map((secret) => made(secret, { isCertificate: true })),
      ...(serving ? [made({ group: '', kind: 'Secret', namespace, name: serving })] : []),
    ],
    kinds: [
      ...provided(definedKindOf(body), 'definition'),
      ...provided(
        known.length > 0
          ? deployedBy(objects, resource)
              .filter(isCrd)
              .flatMap(({ body }) => definedKindOf(body))
          : [],
        'source',
      ),
      ...provided(listAnnotation(body, PROVIDES), 'annotation'),
      ...provided([...installed, ...kindNamesDefinedBy(body)], 'facts'),
    ],
  };
}

function mayProvide(objects: ObjectIndex, { group, kind }: Resource): boolean {
  return group === CERT_MANAGER || objects.view(knowledge).ofKind(group, kind).length > 0;
}

/** What all objects provide. A kind with no facts is passed over, unless an annotation asks or it holds a template. */
export function allProvisions(objects: ObjectIndex): Provisions {
  const candidates = new Set([
    ...objects
      .view(customKinds)
      .flatMap((resources) =>
        mayProvide(objects, resources[0])
          ? resources
          : resources.filter(({ body }) => kindNamesDefinedBy(body).length > 0),
      ),
    ...objects.ofKind('apiextensions.k8s.io', 'CustomResourceDefinition'),
    ...objects.ofKind('apiregistration.k8s.io', 'APIService'),
    ...objects.view(annotated),
    ...objects.all.slice(objects.own.length),
  ]);
  const all = [...candidates].map((resource) => provides(objects, resource));
  return { objects: all.flatMap((each) => each.objects), kinds: all.flatMap((each) => each.kinds) };
}
