import { ApiObject, Chart, Helm, Include } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Finding } from '../findings/finding';
import { listAnnotation, PROVIDES } from '../manifest/annotations';
import { KubeObject, leavesOf, roughLength } from '../manifest/json';
import { Document, groupOf, namespaceOrDefault, Origin, withAnnotations } from '../manifest/resource';
import { isFoundation } from '../model/ends';
import { podTemplateOf } from '../model/pods';
import { ChartContents, isWithin } from './app-tree';
import { declarationsOn } from './declarations';
import { ExactObject } from './exact-object';
import { ConstructFinding } from './problems';
import { withSerialiser } from './serialise';

/** `Manifests`, or cdk8s's `Include` or `Helm`. They are told by shape, since an app may hold two copies of cdk8s. */
function readerOf({ node: { scope } }: ApiObject): Include | undefined {
  return scope && !Chart.isChart(scope) && 'apiObjects' in scope ? (scope as Include) : undefined;
}

function helmOver(object: ApiObject): Helm | undefined {
  const reader = readerOf(object);
  return reader && 'releaseName' in reader ? (reader as Helm) : undefined;
}

const RELEASES = new WeakMap<Helm, string>();

/** cdk8s keeps no record of the release's namespace, so the first that one of its objects names stands for it. */
function releaseOfHelm(helm: Helm): string {
  if (!RELEASES.has(helm)) {
    const namespace = helm.apiObjects.find(({ metadata }) => metadata.namespace)?.metadata.namespace;
    RELEASES.set(helm, `${namespaceOrDefault(namespace)}/${helm.releaseName}`);
  }
  return RELEASES.get(helm)!;
}

/** The path is worked out only when a message needs it. */
export class ConstructOrigin implements Origin {
  public constructor(public readonly object: ApiObject) {}

  public get path(): string {
    return this.object.node.path;
  }

  public get file(): string | undefined {
    return (this.object as Partial<ExactObject>).source?.file;
  }

  public get line(): number | undefined {
    return (this.object as Partial<ExactObject>).source?.line;
  }

  public get release(): string | undefined {
    const helm = helmOver(this.object);
    return helm ? releaseOfHelm(helm) : (this.object as Partial<ExactObject>).source?.release;
  }

  public get source(): string | undefined {
    return readerOf(this.object)?.node.path;
  }
}

interface Collected {
  body: KubeObject;
  readonly origin: ConstructOrigin;
  readonly unit: string;
  readonly sortKeys: boolean;
  readonly roughLength: number;
}

export function objectOf({ origin }: Pick<Document, 'origin'>): ApiObject | undefined {
  return (origin as Partial<ConstructOrigin>).object;
}

/** The declaration goes on what does the providing, as an annotation, so that `check` and `apply` know of it too. */
function markProviders(construct: IConstruct, kinds: readonly string[], documents: Collected[]): void {
  const inside = documents.filter(({ origin }) => isWithin(origin.object, construct));
  const preferred = [
    ({ body }: Collected): boolean =>
      body.kind === 'Application' || (body.kind !== 'CronJob' && podTemplateOf(body) !== undefined),
    ({ body }: Collected): boolean => !isFoundation({ group: groupOf(body.apiVersion), kind: body.kind }),
  ]
    .map((fits) => inside.filter(fits))
    .find(({ length }) => length > 0);
  for (const document of preferred ?? inside) {
    document.body = withAnnotations(document.body, {
      [PROVIDES]: [...new Set([...listAnnotation(document.body, PROVIDES), ...kinds])].sort().join(','),
    });
  }
}

/** cdk8s's own `Helm` renders a chart once and keeps no record of how, so nothing can show what that chart made up. */
function uncheckedHelmSecret(origin: ConstructOrigin, { data, stringData }: KubeObject): ConstructFinding[] {
  if (!helmOver(origin.object) || !leavesOf([data, stringData]).some(Boolean)) return [];
  const cause = "cdk8s's Helm construct rendered this Secret, and the chart may have made its values up";
  const fix = 'use Manifests with ManifestSource.fromHelmChart, which can tell, or waive this if you gave every value';
  return [{ id: 'generated-secret', severity: 'error', origin, cause, fix, construct: origin.object }];
}

/** A chart's objects as JSON, after patches and resolvers. */
export function collect(
  { objects, declaring }: ChartContents,
  unit: string,
  forWriting: boolean,
): { documents: Document[]; findings: Finding[] } {
  const findings: Finding[] = [];
  const serialised: Collected[] = [];
  const sorts = !process.env.CDK8S_DISABLE_SORT;
  withSerialiser(objects[0], forWriting, (serialise) =>
    objects.forEach((object) => {
      const origin = new ConstructOrigin(object);
      try {
        const body = serialise(object);
        if (typeof body.apiVersion !== 'string' || typeof body.kind !== 'string')
          throw new Error('it has no apiVersion or no kind');
        if (body.kind === 'Secret') findings.push(...uncheckedHelmSecret(origin, body));
        // Measured now, while it is in the processor's cache.
        serialised.push({ body, origin, unit, sortKeys: sorts && !origin.file, roughLength: roughLength(body) });
      } catch (error) {
        // The lines after the first, from a failed patch, print the whole object, which may be a Secret.
        const cause = (error instanceof Error ? error.message : String(error)).split('\n')[0];
        findings.push({
          id: 'unserialisable',
          severity: 'error',
          origin,
          cause,
          fix: 'correct the value or the patch',
        });
      }
    }),
  );
  for (const construct of declaring) {
    const { provides } = declarationsOn(construct)!;
    if (provides.length > 0) markProviders(construct, provides, serialised);
  }
  return { documents: serialised, findings };
}
