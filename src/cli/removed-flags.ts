import { Command, Option } from 'commander';

export const REMOVED_FROM_DELETE = {
  claims: 'is now --delete-claims',
  crds: 'is now --delete-crds',
  namespaces: 'is now --delete-namespaces',
};

export const REMOVED_FROM_APPLY = {
  ...REMOVED_FROM_DELETE,
  replace: 'is now --delete-and-recreate',
  'force-prune': 'is gone: pass --prune, with --waive absent-wave:Kind/name if that stops it',
};

/** They stay wrong usage, with an error that says what to write. */
export function refuseRemovedFlags(command: Command, advice: Readonly<Record<string, string>>): void {
  for (const [name, text] of Object.entries(advice))
    command
      .addOption(new Option(`--${name}`).hideHelp())
      .on(`option:${name}`, () => command.error(`error: --${name} ${text}`));
}
