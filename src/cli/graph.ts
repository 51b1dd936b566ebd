import type { Command } from 'commander';
import { hasReadApplications } from '../model/unit';
import { layersAsMermaid } from './drawing/layers';
import { flowchart, wavesAsMermaid } from './drawing/mermaid';
import { fluxOrderIn, withoutFlux } from './flux-input';
import { addInputOptions, hasFailed, PATHS_HELP, planInput, readInput } from './input';
import { Io, ReportedFailure } from './io';

const EXAMPLES = `
Examples:
  cdk8s-waves graph dist > waves.mmd
  cdk8s-waves graph cert-manager.yaml issuers.yaml --markdown >> "$GITHUB_STEP_SUMMARY"
  cdk8s-waves graph dist --markdown | gh pr comment --body-file -`;

export function addGraphCommand(program: Command, io: Io): void {
  const command = program
    .command('graph')
    .summary('draw the waves and their reasons as Mermaid')
    .description(
      'Draw the waves and their reasons as a Mermaid flowchart. Objects that wait for the same thing share a box. Under Flux, draw the Kustomizations and HelmReleases.',
    )
    .argument('[path...]', PATHS_HELP)
    .option('--markdown', 'wrap it in a code block, which GitHub and GitLab render');
  addInputOptions(command)
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], { markdown }: { markdown?: boolean }) => {
      const reading = await readInput(command, paths, io);
      const [ofFlux, others] = [fluxOrderIn(reading), withoutFlux(reading)];
      const hasWaves = ofFlux.length === 0 || hasReadApplications(others.units);
      const chart = flowchart([...(hasWaves ? wavesAsMermaid(planInput(others)) : []), ...layersAsMermaid(ofFlux)]);
      io.stdout.write(markdown ? `\`\`\`mermaid\n${chart}\`\`\`\n` : chart);
      if (reading.units.some(hasFailed)) throw new ReportedFailure();
    });
}
