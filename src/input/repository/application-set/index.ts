import { errorAt, Finding, InputError } from '../../../findings/finding';
import { isRecord, list, record, text, Untyped } from '../../../manifest/json';
import { ObjectIndex } from '../../../model/object-index';
import { Document, nameOf } from '../../../manifest/resource';
import { Application, applicationOf } from '../../../model/application';
import { parseValues } from '../../files';
import { Gap, NotRead } from '../../unit';
import { mergePatch } from '../merge-patch';
import { SourceReader } from '../sources/source-reader';
import { isOverflow, limitApplications, PastLimit } from './budget';
import { Generators } from './generators';
import { MissingKey } from './go-template';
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
  const own = (generator.list ?? generator.git ?? generator.matrix ?? generator.merge).template;
  const filled = engine.fill(mergePatch(template, withoutEmpty(record(own))), parameters);
  const [patch = {}] = parseValues(engine.fill(text(templatePatch), parameters), set.origin.file!, () => {});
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

/** The Applications that a set makes. What cannot be expanded is noted in the unit that holds the set. */
export async function expandApplicationSet(holder: SourceReader, set: Document): Promise<Application[]> {
  const name = nameOf(set.body);
  const spec = record(set.body.spec);
  const engine = new TemplateEngine(spec);
  const generators = new Generators(holder.repository, engine, set.origin);
  const applications: Application[] = [];
  const note = (why: string, gap?: Gap): unknown =>
    holder.skipped.push({ file: set.origin.file!, reason: `ApplicationSet ${name}: ${why}`, gap });
  for (const generator of list(spec.generators).map(record)) {
    try {
      const all = await generators.parametersOf(generator);
      if (all.length === 0) note('one of its generators matches nothing');
      limitApplications(applications.length + all.length);
      applications.push(...all.map((parameters) => generated(set, generator, engine, parameters)));
    } catch (error) {
      if (error instanceof MissingKey) {
        const cause = `ApplicationSet ${name} uses the parameter ${error.message}, which its generator does not give`;
        const fix = 'correct the name, or read it with dig, which takes a default';
        holder.problems.push(errorAt(new ObjectIndex([set]).own[0], 'invalid-source', cause, fix));
      } else if (error instanceof PastLimit || isOverflow(error)) {
        const cause = `ApplicationSet ${name} ${error instanceof PastLimit ? error.message : 'makes a value that is too large'}`;
        const fix = 'look for a loop that multiplies values, or divide the set';
        holder.problems.push(errorAt(new ObjectIndex([set]).own[0], 'input-limit', cause, fix));
      } else if (error instanceof InputError) holder.problems.push(error.findings[0]);
      else if (!(error instanceof NotRead)) throw error;
      // Only a fault hides Applications that the other side may have. What needs the cluster does so on both.
      const part = error instanceof NotRead ? undefined : `ApplicationSet ${name}`;
      const gap = await holder.gapFor(error, part, (inputs) => addApplicationSet(inputs, holder, set));
      note(error instanceof NotRead ? error.message : 'it could not be expanded', gap && { ...gap, definition: set });
      if (!holder.unexpandedSets.includes(set)) holder.unexpandedSets.push(set);
      holder.complete &&= error instanceof NotRead;
      if (error instanceof PastLimit) break;
    }
  }
  const repeated = repeatedNames(set, applications);
  holder.problems.push(...repeated);
  holder.complete &&= repeated.length === 0;
  return applications;
}
