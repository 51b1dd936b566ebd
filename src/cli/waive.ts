import { Command, InvalidArgumentError } from 'commander';
import { isHarm } from '../findings/acceptance';
import { Finding } from '../findings/finding';
import { applyWaivers, canBeWaived, checkWaiverIds, Waiver, WaiverOptions, WaiverResult } from '../findings/waivers';
import { Io } from './io';
import { printLine } from './terminal';

function addWaiver(value: string, earlier: Waiver[] = []): Waiver[] {
  const [, id, object] = /^([a-z][a-z0-9-]*)(?::([^/]+\/.+))?$/.exec(value) ?? [];
  if (!id) {
    throw new InvalidArgumentError(
      'Give an id, such as vanishing-job, or an id and an object, such as vanishing-job:Job/migrate.',
    );
  }
  if (!canBeWaived(id)) throw new InvalidArgumentError(`${id} cannot be waived.`);
  return [...earlier, { id, object }];
}

/** `scopeOf` adds these waivers to those of the settings file. */
export function addWaiveOption(command: Command): Command {
  const help = 'accept a finding on one object or, unless it is lost data or an opened route, on all (repeatable)';
  return command.option('--waive <id[:Kind/name]>', help, addWaiver);
}

function describeWaiver({ id, object, settings }: Waiver): string {
  if (settings) return `the waiver of ${id} in the settings (${settings.reason})`;
  return `--waive ${object ? `${id}:${object}` : id}`;
}

export interface CommandWaiverOptions extends WaiverOptions {
  readonly waivers: readonly Waiver[];
  /** The waivers in the settings file serve every command, so only `check` reports those that do nothing. */
  readonly checksSettings?: boolean;
}

/** `applyWaivers` for a command. A waiver that does nothing gets a note, or a warning if its id is unknown. */
export function waiveFindings(findings: readonly Finding[], options: CommandWaiverOptions, io: Io): WaiverResult {
  const isChecked = ({ settings }: Waiver): boolean => !settings || !!options.checksSettings;
  const result = applyWaivers(findings, options);
  for (const waiver of result.unusedWaivers.filter(isChecked)) {
    const isOfHarm = result.reported.some((finding) => isHarm(finding) && finding.id === waiver.id);
    const rule = isOfHarm ? ': lost data and an opened route are accepted for one object at a time' : '';
    printLine(io.stderr, `note: ${describeWaiver(waiver)} matches no finding${rule}`);
  }
  return { ...result, reported: [...checkWaiverIds(options.waivers.filter(isChecked)), ...result.reported] };
}
