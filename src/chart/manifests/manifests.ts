import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { FindingId } from '../../findings/ids';
import { formatOrigin, InputError } from '../../findings/finding';
import { unsafeSecretProblems } from '../../findings/unsafe-secrets';
import { isRecord, KubeObject, leavesOf, list, valueAt } from '../../manifest/json';
import { podTemplateOf } from '../../model/pods';
import { withDefaultNamespace } from '../../input/files/namespace';
import { Document, nameOf, UnsafeSecret } from '../../manifest/resource';
import { DNS_LABEL, DNS_SUBDOMAIN, Syntax } from '../../manifest/syntax';
import { checkedProps } from '../checked-props';
import { Problem } from '../declarations';
import { ExactObject } from '../exact-object';
import { findObject } from '../find-object';
import { placed, Placement, placementProblems } from '../placement';
import { errorsOf, isIncomplete, reportError, reportIncomplete, reportWarning, validateLater } from '../problems';
import { statedKubeVersion } from '../wave-environment';
import { IMAGE_REGISTRY, moveImages } from './images';
import { ManifestSource } from './manifest-source';

/** What to read, and what to change in all of it. */
export interface ManifestsProps {
  /** The file, folder, URL or Helm chart. */
  readonly source: ManifestSource;
  /**
   * The namespace of each namespaced object that has none, and of a Helm release. It is not created.
   * @default - the chart's namespace
   */
  readonly namespace?: string;
  /**
   * Where the pods of every workload run, DaemonSets and Jobs included.
   * @default - where the manifests say
   */
  readonly placement?: Placement;
  /**
   * Replaces the registry of every workload's images, such as `registry.example.com/mirror`.
   * @default - the images' own registries
   */
  readonly imageRegistry?: string;
  /**
   * Secrets with registry credentials, added to those that every workload's pods already name.
   * @default - none
   */
  readonly imagePullSecrets?: string[];
  /**
   * Whether to include the source's CRDs. Turn it off where the cluster has them already.
   * @default true
   */
  readonly installCrds?: boolean;
}

function syntaxProblems(id: FindingId, prop: string, value: string | undefined, syntax: Syntax): Problem[] {
  return value === undefined || syntax.accepts(value)
    ? []
    : [{ id, cause: `${prop} is ${JSON.stringify(value)}`, fix: `use ${syntax.expected}` }];
}

function adaptWorkload(body: KubeObject, { placement, imageRegistry, imagePullSecrets = [] }: ManifestsProps): void {
  const podSpec = podTemplateOf(body)?.spec;
  if (!podSpec) return;
  if (placement)
    Object.assign(podSpec, placed({ ...podSpec, tolerations: list(podSpec.tolerations).filter(isRecord) }, placement));
  if (imageRegistry) moveImages(podSpec, imageRegistry);
  for (const name of imagePullSecrets) {
    const named = list(podSpec.imagePullSecrets);
    if (!named.some((secret) => secret?.name === name)) podSpec.imagePullSecrets = [...named, { name }];
  }
}

/** Judged at synthesis, since a patch may yet take a value out. */
function refuseUnsafeSecrets(object: ApiObject, body: KubeObject, secrets: readonly UnsafeSecret[]): void {
  validateLater(object, () => {
    const written = new Set(leavesOf(jsonOf(object)));
    const left = secrets.filter(({ keys }) => written.has(String(valueAt(body, keys))));
    const problems = unsafeSecretProblems(`${body.kind}/${nameOf(body)}`, left);
    return problems.map((problem) => ({ ...problem, isWaivable: true }));
  });
}

/** Undefined if a patch fails, which is reported when the object is written. */
function jsonOf(object: ApiObject): unknown {
  try {
    return object.toJson();
  } catch {
    return undefined;
  }
}

/** Other people's YAML as objects of a chart, read exactly as kubectl reads it. */
export class Manifests extends Construct {
  /** Every object, in the order read. Change one with `addJsonPatch` or its `metadata`. */
  public readonly apiObjects: ApiObject[] = [];

  public constructor(scope: Construct, id: string, props: ManifestsProps) {
    super(scope, id);
    props = checkedProps(this, 'ManifestsProps', props);
    const { source, namespace, placement, imageRegistry, imagePullSecrets = [], installCrds = true } = props;
    const problems = [
      ...syntaxProblems('invalid-name', 'namespace', namespace, DNS_LABEL),
      ...syntaxProblems('invalid-image', 'imageRegistry', imageRegistry, IMAGE_REGISTRY),
      ...imagePullSecrets.flatMap((name) =>
        syntaxProblems('invalid-name', 'an entry of imagePullSecrets', name, DNS_SUBDOMAIN),
      ),
      ...placementProblems('placement', placement),
    ];
    for (const problem of problems) reportError(this, problem);
    if (isIncomplete(this)) return;

    const { documents, failures } = this.read(source, namespace ?? Chart.of(this).namespace);
    if (failures.length > 0) reportIncomplete(this, [...errorsOf(this), ...failures]);
    for (const { body, origin } of withDefaultNamespace(documents, namespace)) {
      if (!source._keeps(body) || (!installCrds && body.kind === 'CustomResourceDefinition')) continue;
      adaptWorkload(body, props);
      const object = new ExactObject(this, this.freeId(body), body, origin);
      if (origin.unsafeSecrets) refuseUnsafeSecrets(object, body, origin.unsafeSecrets);
      this.apiObjects.push(object);
    }
  }

  /**
   * The one object of this kind and name. Throws if there is none, or several.
   *
   * @param kind such as `Deployment`
   * @param name the object's name, or its `generateName`
   * @param namespace needed only when the name is in several namespaces
   */
  public find(kind: string, name: string, namespace?: string): ApiObject {
    return findObject(this, kind, name, namespace);
  }

  private read(source: ManifestSource, namespace: string | undefined): { documents: Document[]; failures: Problem[] } {
    try {
      const { documents, skipped } = source._read(namespace, statedKubeVersion(Chart.of(this)));
      for (const { file, reason } of skipped) {
        const fix = 'move it out of the folder, or waive this warning';
        reportWarning(this, { id: 'skipped-file', cause: `${file} is skipped: ${reason}`, fix });
      }
      const cause = `${source._label} holds no Kubernetes object`;
      return {
        documents,
        failures: documents.length > 0 ? [] : [{ id: 'no-objects', cause, fix: 'check the source' }],
      };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const failures = error.findings.map(({ id, origin, cause, fix }) => ({
        id,
        cause: `${formatOrigin(origin)}: ${cause}`,
        fix,
      }));
      return { documents: [], failures };
    }
  }

  /** Repeats get a number, so that the planner can report true duplicates with both their places. */
  private freeId(body: KubeObject): string {
    const id = `${body.kind}-${nameOf(body)}`;
    return this.node.tryFindChild(id) ? `${id}#${this.apiObjects.length}` : id;
  }
}
