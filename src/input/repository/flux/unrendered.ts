// Objects that deploy others in a way that reading does not follow: the templates that an operator fills in, and the
// Flux objects of a folder that nothing is seen to deploy.
import { groupBy, isRecord, list, memoize, text } from '../../../manifest/json';
import { Document, nameOf } from '../../../manifest/resource';
import { isFluxObject, isFluxTemplate } from '../../../model/flux';
import { Fingerprint } from '../fingerprint';
import { Root } from '../roots';
import { FluxCluster } from './cluster';
import { addFound, addSpec } from './gaps';

const PROVIDER = 'ResourceSetInputProvider';
/** What Flux's objects take their files, values and inputs from. */
const INPUT = new RegExp(`^(ConfigMap|Secret|(Git|OCI|Helm)Repository|HelmChart|Bucket|${PROVIDER})$`);

/** Of each reference, also in a template that is text. What a chart's values name is no input. */
function namesIn(value: unknown): string[] {
  if (typeof value === 'string') return [...value.matchAll(/\bname: *["']?([\w.-]+)/g)].map(([, name]) => name);
  if (Array.isArray(value)) return value.flatMap(namesIn);
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    key === 'name' ? text(item) : key === 'values' ? [] : namesIn(item),
  );
}

/** Those of some objects that another may name. */
class Inputs {
  private readonly byName: ReadonlyMap<string, Document[]>;
  private readonly providers: readonly Document[];

  public constructor(documents: readonly Document[]) {
    const all = documents.filter(({ body }) => INPUT.test(body.kind));
    this.byName = groupBy(all, ({ body }) => nameOf(body));
    this.providers = all.filter(({ body }) => body.kind === PROVIDER);
  }

  public of({ body: { kind, metadata, spec } }: Document): Map<string, string> {
    const inputs = new Fingerprint();
    inputs.addValue('its name', [kind, metadata?.namespace, metadata?.name]);
    addSpec(inputs, spec);
    const selected = list(spec?.inputsFrom).some((each) => each?.selector) ? this.providers : [];
    const named = namesIn(spec).flatMap((name) => this.byName.get(name) ?? []);
    for (const found of [...named, ...selected]) addFound(inputs, found);
    return inputs.inputs;
  }
}

/** Lists each template as not read. */
function noteTemplates({ reading }: Root, around: () => Inputs): void {
  for (const definition of reading.documents.filter(({ body }) => isFluxTemplate(body))) {
    const { body, origin } = definition;
    const fix = 'fill it in for both sides, and compare the output';
    reading.skipped.push({
      file: origin.file!,
      reason: `${body.kind} ${nameOf(body)}: its templates are not filled in`,
      gap: reading.repository.reading.compares ? { inputs: around().of(definition), definition, fix } : undefined,
    });
  }
}

/** That nothing deploys the folder is a guess, and a comparison must not miss harm for a guess. */
function watchUnfollowed({ reading }: Root, around: () => Inputs): void {
  for (const definition of reading.documents.filter(({ body }) => isFluxObject(body))) {
    const { body, origin } = definition;
    const fix = 'have a Kustomization that is read deploy it. If nothing deploys it, exclude it';
    reading.skipped.push({
      file: origin.file!,
      reason: `${body.kind} ${nameOf(body)}: nothing that was read deploys it, so it is not rendered`,
      gap: { inputs: around().of(definition), definition, fix, mayComeAndGo: true },
    });
  }
}

/** @param isUnfollowed whether a root's Flux objects may reach a cluster, and were not followed */
export function noteUnrendered(
  roots: readonly Root[],
  clusters: readonly FluxCluster[],
  isUnfollowed: (root: Root) => boolean,
): void {
  for (const { layers, documents } of clusters) {
    const around = memoize<void, Inputs>(() => new Inputs([...documents.values()].flat()));
    for (const layer of layers) noteTemplates(layer, around);
  }
  const loose = roots.filter(({ type }) => type !== 'layer');
  const around = memoize<void, Inputs>(() => new Inputs(loose.flatMap(({ reading }) => reading.documents)));
  for (const root of loose) {
    noteTemplates(root, around);
    if (root.reading.repository.reading.compares && isUnfollowed(root)) watchUnfollowed(root, around);
  }
}
