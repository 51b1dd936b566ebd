import type { Command } from 'commander';
import { InputError } from '../findings/finding';
import { ObjectIndex } from '../model/object-index';
import { labelOf, nameOf, Resource } from '../manifest/resource';
import { closestWord } from '../manifest/spelling';
import { hasReadApplications } from '../model/unit';
import { explanation } from './explanation';
import { fluxExplanations } from './flux-explanation';
import { fluxOrderIn, withoutFlux } from './flux-input';
import { addInputOptions, PATHS_HELP, planInput, readInput } from './input';
import { Io } from './io';
import { paint, printLines } from './terminal';

const EXAMPLES = `
Name the object as Kind/name or Kind/namespace/name.
The kind may be in any case, and may have its group (Certificate.cert-manager.io).

Examples:
  cdk8s-waves explain dist ClusterIssuer/letsencrypt
  cdk8s-waves explain cert-manager.yaml keda.yaml deployment/keda/keda-operator`;

const OBJECT = /^([A-Za-z][A-Za-z0-9]*(?:\.[a-z0-9.-]+)?)\/(?:([^/]+)\/)?([^/]+)$/;
const MAX_SUGGESTIONS = 8;

interface Wanted {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

function hasKind({ kind, group }: Resource, wanted: Wanted): boolean {
  return [kind, `${kind}.${group}`].some((spelling) => spelling.toLowerCase() === wanted.kind.toLowerCase());
}

function matches(resource: Resource, wanted: Wanted): boolean {
  return (
    resource.name === wanted.name &&
    hasKind(resource, wanted) &&
    (wanted.namespace ?? resource.namespace) === resource.namespace
  );
}

function noSuchObject(label: string, wanted: Wanted, resources: readonly Resource[]): InputError {
  const ofKind = resources.filter((resource) => hasKind(resource, wanted));
  const meant = closestWord(
    wanted.name,
    ofKind.map(({ name }) => name),
  );
  const near = [
    ofKind.filter(({ name }) => name === meant),
    ofKind,
    resources.filter(({ name }) => name === wanted.name),
  ].find(({ length }) => length > 0);
  const choices = [...new Set(near?.map(labelOf) ?? resources.map(({ kind }) => kind))];
  const more = choices.length > MAX_SUGGESTIONS ? ' or another' : '';
  const fix = `use ${near ? '' : 'one of the kinds '}${choices.slice(0, MAX_SUGGESTIONS).join(', ')}${more}`;
  return new InputError([{ id: 'no-such-object', severity: 'error', origin: {}, cause: `there is no ${label}`, fix }]);
}

export function addExplainCommand(program: Command, io: Io): void {
  const command: Command = program
    .command('explain')
    .summary('show why an object comes when it does')
    .description(
      'Print the chain that puts an object in its wave, with a reason for each link. Under Flux, print what its Kustomization or HelmRelease waits for and needs.',
    )
    .usage('[options] <path...> <Kind/name>')
    .argument('<path...>', `${PATHS_HELP}; then the object`);
  addInputOptions(command)
    .addHelpText('after', EXAMPLES)
    .action(async (operands: string[], { helmChart }: { helmChart?: string }) => {
      const label = operands[operands.length - 1];
      const [, kind, namespace, name] = OBJECT.exec(label) ?? [];
      if (!kind || (operands.length < 2 && !helmChart))
        command.error('error: give the manifests, and then the object as Kind/name or Kind/namespace/name');
      const wanted = { kind, namespace, name };

      const reading = await readInput(command, operands.slice(0, -1), io);
      const palette = paint(io.stdout, io.env);
      const isWanted = (resource: Resource): boolean => matches(resource, wanted);
      const answers = fluxExplanations(fluxOrderIn(reading), isWanted, palette);
      const others = withoutFlux(reading);
      if (others.units.length > 0 && (answers.length === 0 || hasReadApplications(others.units))) {
        // An impossible order in one Application is no reason to refuse a question about another.
        const plan = planInput(others, ({ body }) => nameOf(body) === name);
        const resources = [...plan.units.values()].flatMap(({ placed, setAside }) => [
          ...placed.map(({ resource }) => resource),
          ...setAside,
        ]);
        answers.push(...resources.filter(isWanted).map((resource) => explanation(plan, resource, palette)));
      }
      if (answers.length === 0)
        throw noSuchObject(
          label,
          wanted,
          reading.units.flatMap(({ documents }) => new ObjectIndex(documents).own),
        );
      printLines(io.stdout, [answers.join('\n\n')]);
    });
}
