// The variables that a Kustomization's objects use, and that Flux will not replace as they mean.
import { refusesSubstitution } from '../../../deployers/flux/build-marks';
import { Finding } from '../../../findings/finding';
import { someOf } from '../../../findings/wording';
import { groupBy, isRecord, list, memoize, text } from '../../../manifest/json';
import { NearNames } from '../../../manifest/near-names';
import { Document, isCrd, nameOf } from '../../../manifest/resource';
import { FluxCluster, Layer } from './cluster';
import { namesUsedIn } from './envsubst';
import { KEEP_TEXT, shownName, titleOfObject, useOf } from './post-build';

type Built = NonNullable<Layer['built']>;

/** From this minor version of kustomize-controller 1 on, which is that of Flux 2.9, a variable must be defined. */
const STRICT_FROM = 9;
const STRICT_GATE = /StrictPostBuildSubstitutions=(true|false)/;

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

export class VariableFaults {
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
  /** The files that use each variable, and the names that are defined or that several files use. */
  private readonly usage = memoize(() => {
    const uses = this.cluster.layers.flatMap(({ built }) =>
      (built?.variables.substitutes ? built.build.reader.documents : []).flatMap(({ body, origin }) =>
        refusesSubstitution(body)
          ? []
          : namesUsedIn(built!.build.printed.get(body)!).map((name) => ({ name, file: origin.file })),
      ),
    );
    const users = new Map(
      [...groupBy(uses, ({ name }) => name)].map(([name, some]) => [name, new Set(some.map(({ file }) => file))]),
    );
    const names = [
      ...this.shared(undefined).keys(),
      ...[...users].flatMap(([name, files]) => (files.size > 1 ? name : [])),
    ];
    return {
      users,
      common: new NearNames([...new Set(names)].map((written) => ({ name: written.toLowerCase(), written }))),
    };
  });

  public constructor(private readonly cluster: FluxCluster) {}

  public of(layer: Layer): Finding[] {
    const { built } = layer;
    if (!built) return [];
    return [
      ...this.undefinedVariables(layer, built),
      ...this.misspeltVariables(built),
      ...this.unreplacedVariables(layer, built),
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

  /** A source that was not read may define any name, but hardly one that is a slip away from a name in common use. */
  private misspeltVariables({ build, variables, unknown, unset }: Built): Finding[] {
    if (!variables.isOpen || unknown.size === 0) return [];
    const { users, common } = this.usage(undefined);
    return [...unknown].flatMap((name): Finding[] => {
      const isLone = users.get(name)?.size === 1 && !variables.byName.has(name) && !variables.inherited.has(name);
      const meant = isLone && common.slipFor(name.toLowerCase())?.written;
      const document =
        meant && build.reader.documents.find((each) => build.printed.get(each.body)!.includes(`\${${name}}`));
      if (!document || unset.has(document) || document.body.kind === 'Secret') return [];
      return [
        {
          id: 'undefined-variable',
          severity: 'warning',
          origin: build.placeOf(document, useOf(`\${${name}`)),
          cause: `${titleOfObject(document)} uses \${${name}}, which nothing that was read defines and no other file uses`,
          fix: `did you mean \${${meant}}?`,
        },
      ];
    });
  }

  /** A name that the cluster's other Kustomizations replace was meant as a variable here too. */
  private unreplacedVariables({ flux }: Layer, { build, variables }: Built): Finding[] {
    if (variables.substitutes || variables.isOpen || !this.cluster.bootstrap) return [];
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
}
