import { errorAt, Finding, InputError, warningAt } from '../../../findings/finding';
import { isRecord, list, record, text, Untyped } from '../../../manifest/json';
import { ObjectIndex } from '../../../model/object-index';
import { Document, Doubt, nameOf, withDoubt } from '../../../manifest/resource';
import { Application, applicationOf } from '../../../model/application';
import { allowingForDoubt } from '../../../model/unit';
import { parseValues } from '../../files';
import { blaming } from '../../files/refusal';
import { Gap, NotRead } from '../../unit';
import { mergePatch } from '../merge-patch';
import { SourceReader } from '../sources/source-reader';
import { forAnyCluster, mayBranch, STAND_INS } from './any-cluster';
import { isOverflow, limitApplications, PastLimit } from './budget';
import { BY_HAND, Generators, UnknownClusters } from './generators';
import { Refused, refuseMistypedPatch, whyMetadataIsRefused } from './refusals';
import { addApplicationSet } from './set-inputs';
import { Parameters, TemplateEngine } from './template-engine';

/** A generator's own template must spell out required fields, and those that it leaves empty are the set's. */
function withoutEmpty(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== '' && item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutEmpty(item)]));
}

function generated(set: Document, generator: Untyped, engine: TemplateEngine, parameters: Parameters): Application {
  const { template, templatePatch } = set.body.spec;
  const own = (generator.list ?? generator.git ?? generator.clusters ?? generator.matrix ?? generator.merge).template;
  const filled = engine.fill(mergePatch(template, withoutEmpty(record(own))), parameters);
  // A line of the patch is no line of the file.
  const [patch = {}] = blaming(set.origin, () =>
    parseValues(engine.fill(text(templatePatch), parameters), set.origin.file!, () => {}),
  );
  refuseMistypedPatch(patch);
  const { metadata, spec } = mergePatch(filled, record(patch));
  const body = {
    apiVersion: set.body.apiVersion,
    kind: 'Application',
    metadata: { ...metadata, namespace: set.body.metadata?.namespace },
    spec: { ...spec, project: filled.spec?.project },
  };
  return applicationOf({ body, origin: set.origin }, set);
}

/** Argo CD makes no Application of a name that a set gives twice. */
function repeatedNames(set: Document, applications: readonly Application[]): Finding[] {
  const seen = new Set<string>();
  const repeated = applications.find(({ name }) => seen.size === seen.add(name).size);
  if (!repeated) return [];
  const cause = `ApplicationSet ${nameOf(set.body)} makes several Applications named ${JSON.stringify(repeated.name)}`;
  const fix = "put a parameter that tells them apart into the template's name";
  return [errorAt(new ObjectIndex([set]).own[0], 'invalid-source', `${cause}, which Argo CD refuses`, fix)];
}

/** Where the clusters are not known, an Application for each that all of them would get. */
async function standInsFor(holder: SourceReader, set: Document, generator: Untyped): Promise<Application[]> {
  const [first, second] = await Promise.all(
    STAND_INS.map(async (word) => {
      const engine = new TemplateEngine(set.body.spec);
      const all = await new Generators(holder, engine, set, word).parametersOf(generator);
      return all.map((parameters) => generated(set, generator, engine, parameters));
    }),
  );
  return first.flatMap((application, at) => {
    const other = second[at];
    // Only a parameter that no cluster gives is sure to spoil a name.
    if (/\{\{/.test(application.name) && !application.name.includes('metadata.'))
      throw whyMetadataIsRefused({ name: application.name }, set.body.spec.goTemplate === true)!;
    return forAnyCluster(application, other);
  });
}

function emptyGenerators(set: Document, { matched }: Generators): Finding[] {
  return [...matched].flatMap(([patterns, hasMatched]) => {
    const cause = `a Git generator of ApplicationSet ${nameOf(set.body)} finds nothing at ${JSON.stringify(patterns)}`;
    const fix = 'correct the path, which starts at the top of the repository, with no "./"';
    return hasMatched ? [] : warningAt(new ObjectIndex([set]).own[0], 'empty-generator', cause, fix);
  });
}

/** Undefined where it is no fault, but only not read. */
function faultOf(set: Document, error: unknown): Finding | undefined {
  const [resource, title] = [new ObjectIndex([set]).own[0], `ApplicationSet ${nameOf(set.body)}`];
  if (error instanceof Refused)
    return errorAt(resource, 'invalid-source', `${title} ${error.message}, and Argo CD refuses that`, error.fix);
  if (error instanceof PastLimit || isOverflow(error)) {
    const cause = `${title} ${error instanceof PastLimit ? error.message : 'makes a value that is too large'}`;
    return errorAt(resource, 'input-limit', cause, 'look for a loop that multiplies values, or divide the set');
  }
  if (error instanceof InputError) return error.findings[0];
  if (error instanceof NotRead) return undefined;
  throw error;
}

/** The Applications that a set makes. What cannot be expanded is noted in the unit that holds the set. */
export async function expandApplicationSet(holder: SourceReader, set: Document): Promise<Application[]> {
  const name = nameOf(set.body);
  const spec = record(set.body.spec);
  const engine = new TemplateEngine(spec);
  const [applications, standIns]: Application[][] = [[], []];
  const { compares, writesBundles } = holder.repository.reading;
  const report = (finding?: Finding, doubt?: Doubt): unknown =>
    finding &&
    holder.problems.push(
      ...allowingForDoubt(finding, finding.id === 'input-limit' ? undefined : (set.origin.doubt ?? doubt)),
    );
  const gapFor = async (error: unknown): Promise<Gap | undefined> => {
    // Only a fault hides Applications that the other side may have. What needs the cluster does so on both.
    const part = error instanceof NotRead ? undefined : `ApplicationSet ${name}`;
    const gap = await holder.gapFor(error, part, (inputs) => addApplicationSet(inputs, holder, set));
    return gap && { ...gap, definition: set };
  };
  const note = (why: string, gap?: Gap): unknown =>
    holder.skipped.push({ file: set.origin.file!, reason: `ApplicationSet ${name}: ${why}`, gap });
  for (const generator of list(spec.generators).map(record)) {
    const generators = new Generators(holder, engine, set);
    try {
      const all = await generators.parametersOf(generator);
      if (all.length === 0) {
        note('one of its generators matches nothing');
        emptyGenerators(set, generators).forEach((each) => report(each));
      }
      limitApplications(applications.length + all.length);
      const made = all.map((parameters) => {
        const application = generated(set, generator, engine, parameters);
        return { ...application, document: withDoubt(application.document, generators.doubtOf(parameters)) };
      });
      applications.push(...made);
      if (generators.ofSecrets.size > 0 && !writesBundles) note(BY_HAND.message, await gapFor(BY_HAND));
    } catch (error) {
      report(faultOf(set, error), generators.doubtOf());
      // A comparison watches all that the set may name instead, and bundles are for real clusters.
      if (error instanceof UnknownClusters && !compares && !writesBundles) {
        await standInsFor(holder, set, generator).then(
          (made) => standIns.push(...made),
          (failure) => {
            const fault = faultOf(set, failure);
            if (fault && !mayBranch(set)) report(fault);
          },
        );
      }
      note(error instanceof NotRead ? error.message : 'it could not be expanded', await gapFor(error));
      if (!holder.unexpandedSets.includes(set)) holder.unexpandedSets.push(set);
      holder.complete &&= error instanceof NotRead;
      if (error instanceof PastLimit) break;
    }
  }
  // Flux may yet fill in a variable.
  const named = applications.filter(({ document }) => !JSON.stringify(document.body.metadata).includes('${'));
  const isSure = ({ document }: Application): boolean => !document.origin.doubt;
  const refusalOf = ({ document }: Application): unknown => whyMetadataIsRefused(document.body.metadata, engine.isGo);
  const refused = named.filter(isSure).find(refusalOf) ?? named.find(refusalOf);
  if (refused) report(faultOf(set, refusalOf(refused)), refused.document.origin.doubt);
  const [repeated] = repeatedNames(set, applications);
  const doubt = applications.find((each) => !isSure(each))?.document.origin.doubt;
  report(repeated, repeatedNames(set, applications.filter(isSure)).length > 0 ? undefined : doubt);
  holder.complete &&= !repeated;
  return [...applications, ...standIns];
}
