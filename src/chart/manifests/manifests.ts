import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { FindingId } from '../../manifest/finding-ids';
import { formatOrigin, formatProblem, InputError } from '../../manifest/finding';
import { isRecord, KubeObject, list, text } from '../../manifest/json';
import { podTemplateOf } from '../../model/pods';
import { withDefaultNamespace } from '../../manifest/read';
import { Document, labelOf, nameOf } from '../../manifest/resource';
import { DNS_LABEL, Syntax } from '../../manifest/syntax';
import { Problem, reportError, reportWarning } from '../declarations';
import { ExactObject } from '../exact-object';
import { placed, Placement, placementProblems } from '../placement';
import { IMAGE_REGISTRY, moveImages } from './images';
import { ManifestSource } from './manifest-source';
import { checkShape } from './prop-checks';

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
}

function syntaxProblems(id: FindingId, prop: string, value: string | undefined, syntax: Syntax): Problem[] {
  return value === undefined || syntax.accepts(value)
    ? []
    : [{ id, cause: `${prop} is ${JSON.stringify(value)}`, fix: `use ${syntax.expected}` }];
}

function adaptWorkload(body: KubeObject, { placement, imageRegistry }: ManifestsProps): void {
  const podSpec = podTemplateOf(body)?.spec;
  if (!podSpec) return;
  if (placement)
    Object.assign(podSpec, placed({ ...podSpec, tolerations: list(podSpec.tolerations).filter(isRecord) }, placement));
  if (imageRegistry) moveImages(podSpec, imageRegistry);
}

/** Other people's YAML as objects of a chart, read exactly as kubectl reads it. */
export class Manifests extends Construct {
  /** Every object, in the order read. Change one with `addJsonPatch` or its `metadata`. */
  public readonly apiObjects: ApiObject[] = [];

  private readonly readProblems: Problem[] = [];

  public constructor(scope: Construct, id: string, props: ManifestsProps) {
    super(scope, id);
    const { source, namespace, placement, imageRegistry } = props ?? {};
    this.readProblems.push(...checkShape(this, props ?? {}));
    const usable = this.readProblems.length === 0;
    const documents = usable ? this.read(source, namespace ?? Chart.of(this).namespace) : [];
    for (const { body, origin } of withDefaultNamespace(documents, namespace)) {
      adaptWorkload(body, props);
      this.apiObjects.push(new ExactObject(this, this.freeId(body), body, origin));
    }
    const problems = [
      ...syntaxProblems('invalid-name', 'namespace', namespace, DNS_LABEL),
      ...syntaxProblems('invalid-image', 'imageRegistry', imageRegistry, IMAGE_REGISTRY),
      ...placementProblems('placement', usable ? placement : undefined),
      ...this.readProblems,
    ];
    for (const problem of problems) reportError(this, problem);
  }

  /**
   * The one object of this kind and name. Throws if there is none, or several.
   *
   * @param kind such as `Deployment`
   * @param name the object's name, or its `generateName`
   * @param namespace needed only when the name is in several namespaces
   */
  public find(kind: string, name: string, namespace?: string): ApiObject {
    const ofKind = this.apiObjects
      .filter((object) => object.kind === kind)
      .map((object) => {
        const json = object.toJson();
        return { object, kind, name: nameOf(json), namespace: text(json.metadata.namespace) };
      });
    const found = ofKind.filter(
      (each) => each.name === name && (namespace === undefined || each.namespace === namespace),
    );
    if (found.length === 1) return found[0].object;

    const wanted = labelOf({ kind, name, namespace: namespace ?? '' });
    const kinds = [...new Set(this.apiObjects.map((object) => object.kind))];
    const missing: Problem =
      found.length > 1
        ? {
            id: 'ambiguous-object',
            cause: `${wanted} matches ${found.map(labelOf).join(' and ')}`,
            fix: 'give the namespace, or pick from apiObjects',
          }
        : {
            id: 'no-such-object',
            cause: `there is no ${wanted}`,
            fix: `use one of ${(ofKind.length > 0 ? ofKind.map(labelOf) : kinds).join(', ')}`,
          };
    // When reading failed, that is the real cause, and synthesis will not get far enough to tell it.
    const problems = this.readProblems.length > 0 ? this.readProblems : [missing];
    throw new Error(problems.map((problem) => `[${this.node.path}] ${formatProblem(problem)}`).join('\n'));
  }

  private read(source: ManifestSource | undefined, namespace: string | undefined): Document[] {
    if (typeof source?._read !== 'function') {
      this.readProblems.push({
        id: 'missing-prop',
        cause: 'source is no ManifestSource',
        fix: 'use ManifestSource.fromPath, fromUrl or fromHelmChart',
      });
      return [];
    }
    try {
      const { documents, skipped } = source._read(namespace);
      for (const { file, reason } of skipped) {
        reportWarning(this, {
          id: 'skipped-file',
          cause: `${file} is skipped: ${reason}`,
          fix: 'move it out of the folder, or waive this warning',
        });
      }
      if (documents.length === 0) {
        this.readProblems.push({
          id: 'no-objects',
          cause: `${source._label} holds no Kubernetes object`,
          fix: 'check the source',
        });
      }
      return documents;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.readProblems.push(
        ...error.findings.map(({ id, origin, cause, fix }) => ({
          id,
          cause: `${formatOrigin(origin)}: ${cause}`,
          fix,
        })),
      );
      return [];
    }
  }

  /** Repeats get a number, so that the planner can report true duplicates with both their places. */
  private freeId(body: KubeObject): string {
    const id = `${body.kind}-${nameOf(body)}`;
    return this.node.tryFindChild(id) ? `${id}#${this.apiObjects.length}` : id;
  }
}
