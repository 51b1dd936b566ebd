// What is wrong with a Kustomization that only its build shows, and that takes the whole cluster to judge.
import { needsDecryption, refusesSubstitution } from '../../../deployers/flux/build-marks';
import { Finding } from '../../../findings/finding';
import { someOf } from '../../../findings/wording';
import { groupBy, isRecord, list, memoize, text } from '../../../manifest/json';
import { Document, isCrd, nameOf } from '../../../manifest/resource';
import { isFluxObject } from '../../../model/flux';
import { parseManifests } from '../../files';
import { unlessRefused } from '../../files/refusal';
import { FluxCluster, Layer } from './cluster';
import { namesUsedIn } from './envsubst';
import { KEEP_TEXT, shownName, titleOfObject, useOf } from './post-build';

/** From this minor version of kustomize-controller 1 on, which is that of Flux 2.9, a variable must be defined. */
const STRICT_FROM = 9;
const STRICT_GATE = /StrictPostBuildSubstitutions=(true|false)/;
const MADE_ELSEWHERE = ['default', 'flux-system', 'kube-system', 'kube-public'];
/** What a base calls a Namespace that is there to be renamed. */
const NO_REAL_NAME = /[^a-z\d-]|^(not-?used|unused|placeholder|namespace|replace-?me|change-?me|dummy)$/;

/** Undefined unless the controller is among the objects. */
function isStrict(documents: readonly Document[]): boolean | undefined {
  const controller = documents.find(
    ({ body }) => body.kind === 'Deployment' && nameOf(body) === 'kustomize-controller',
  );
  const [container] = list(controller?.body.spec?.template?.spec?.containers);
  const gate = list(container?.args)
    .flatMap((each) => STRICT_GATE.exec(text(each))?.[1] ?? [])
    .at(-1);
  const minor = /:v1\.(\d+)\./.exec(text(container?.image))?.[1];
  return gate ? gate === 'true' : minor ? Number(minor) >= STRICT_FROM : undefined;
}

/** Each value of one line, outside the places where a shell or another program has variables of its own. */
function plainValuesOf(value: unknown): string[] {
  if (typeof value === 'string') return value.includes('\n') ? [] : [value];
  if (Array.isArray(value)) return value.flatMap(plainValuesOf);
  const entries = isRecord(value) ? Object.entries(value) : [];
  return entries.flatMap(([key, item]) =>
    /^(command|args|script|patch|resources?Template)$/.test(key) ? [] : plainValuesOf(item),
  );
}

export class ClusterFaults {
  private readonly strictness = memoize((host: string) => isStrict(this.cluster.documents.get(host) ?? []));
  /** The variables that some Kustomization takes from a ConfigMap or a Secret. */
  private readonly shared = memoize(
    () =>
      new Map(
        this.cluster.layers.flatMap(({ built }) =>
          [...(built?.variables.byName ?? [])].filter(([, { source }]) => source),
        ),
      ),
  );
  private readonly namespaces = memoize((host: string) => {
    const documents = this.cluster.documents.get(host) ?? [];
    return {
      made: groupBy(
        documents.filter(({ body }) => body.kind === 'Namespace'),
        ({ body }) => nameOf(body),
      ),
      used: new Set(
        documents.flatMap(({ body }) => [body.metadata?.namespace, isFluxObject(body) && body.spec?.targetNamespace]),
      ),
    };
  });

  public constructor(private readonly cluster: FluxCluster) {}

  /** @param destination the cluster that gets its objects */
  public of(layer: Layer, destination: string): Finding[] {
    const { built } = layer;
    if (!built) return [];
    return [
      ...this.undefinedVariables(layer, built),
      ...this.unreplacedVariables(layer, built),
      ...this.undecrypted(layer, built),
      ...this.renamedNamespaces(layer, built, destination),
    ];
  }

  private undefinedVariables({ flux, host }: Layer, { build, unset, variables }: Built): Finding[] {
    const strict = this.strictness(host);
    const fails = 'applies nothing of the Kustomization';
    const outcome = strict
      ? fails
      : `puts nothing in its place${strict === undefined ? `, or from 2.9 on ${fails}` : ''}`;
    // A CRD has such text only in its descriptions, as Flux's own does, where a blank does no harm.
    const uses = [...unset]
      .filter(([document]) => strict || !isCrd(document))
      .map(([document, names]) => ({
        document,
        names,
        origin: build.placeOf(document, useOf(`\${${names[0]}`)),
      }));
    return uses.map(({ document, names, origin }) => ({
      id: 'undefined-variable',
      severity: strict && !variables.isOpen ? 'error' : 'warning',
      origin,
      cause: `${titleOfObject(document)} uses ${someOf(names.map((name) => `\${${shownName(document, name)}}`))}, which the postBuild of Kustomization ${flux.name} does not define, so Flux ${outcome}`,
      fix: `define it, give it a default as in \${NAME:=value}, ${KEEP_TEXT}`,
      // A setting is defined once for all its users, and a script's own variable is escaped where it stands.
      sameCause: JSON.stringify(/[a-z]/.test(names.join()) ? [origin.file, origin.line, names] : names),
    }));
  }

  /** A name that the cluster's other Kustomizations replace was meant as a variable here too. */
  private unreplacedVariables({ flux }: Layer, { build, variables }: Built): Finding[] {
    if (variables.substitutes || !this.cluster.bootstrap) return [];
    return build.reader.documents.flatMap((document): Finding[] => {
      if (!build.printed.get(document.body)!.includes('${') || refusesSubstitution(document.body)) return [];
      const name = plainValuesOf(document.body)
        .flatMap(namesUsedIn)
        .find((each) => !variables.inherited.has(each) && this.shared(undefined).has(each));
      if (name === undefined) return [];
      const source = titleOfObject(this.shared(undefined).get(name)!.source!);
      const cause = `${titleOfObject(document)} uses \${${name}}, but Kustomization ${flux.name} has no variables, so Flux applies that text as it is`;
      const origin = build.placeOf(document, useOf(`\${${name}`));
      return [
        {
          id: 'undefined-variable',
          severity: 'warning',
          origin,
          cause,
          fix: `add ${source} to its postBuild.substituteFrom`,
        },
      ];
    });
  }

  private undecrypted({ flux, holder }: Layer, { build }: Built): Finding[] {
    const secret = flux.spec.decryption ? undefined : build.reader.documents.find(({ body }) => needsDecryption(body));
    if (!secret || this.cluster.isPart) return [];
    const cause = `SOPS has encrypted ${titleOfObject(secret)} in ${secret.origin.file}, and Kustomization ${flux.name} has no decryption, so Flux applies nothing of it`;
    const fix = 'set spec.decryption, with the provider sops and the secretRef of the key';
    // What applies a Kustomization from outside may patch it.
    const isSure = this.cluster.bootstrap && !flux.document.origin.doubt && (holder || this.cluster.isManaged);
    return [
      { id: 'missing-decryption', severity: isSure ? 'error' : 'warning', origin: flux.document.origin, cause, fix },
    ];
  }

  /** To rename it is the point of a base that several tenants use, so only what shows a mistake counts. */
  private renamedNamespaces({ flux, reading }: Layer, { build }: Built, destination: string): Finding[] {
    const target = text(flux.spec.targetNamespace);
    return reading.documents.flatMap(({ body, origin }): Finding[] => {
      if (body.kind !== 'Namespace' || nameOf(body) !== target) return [];
      const written = unlessRefused(() => parseManifests(build.textOf(origin.file), origin.file!, () => {})) ?? [];
      const original = written.find((each) => each.body.kind === 'Namespace');
      const name = original ? nameOf(original.body) : target;
      if (name === target || NO_REAL_NAME.test(name)) return [];
      const { made, used } = this.namespaces(destination);
      const isTaken =
        MADE_ELSEWHERE.includes(target) || made.get(target)!.some((each) => each.origin.file !== origin.file);
      if (!isTaken && !(used.has(name) && !made.has(name))) return [];
      const taken =
        flux.spec.prune === true
          ? `takes over ${target}, and deletes it with all that it holds when this file goes`
          : `takes over ${target}`;
      const cause = `the targetNamespace of Kustomization ${flux.name} renames Namespace/${name} to ${target}, so ${isTaken ? `the Kustomization ${taken}` : `nothing makes ${name}, which other objects need`}`;
      const fix = `set targetNamespace to ${name}, remove it, or move the Namespace to another Kustomization`;
      return [{ id: 'renamed-namespace', severity: 'warning', origin: original!.origin, cause, fix }];
    });
  }
}

type Built = NonNullable<Layer['built']>;
