import { asWarning, Finding } from '../findings/finding';
import { leavesOf } from '../manifest/json';
import { allowingForDoubt, Unit } from '../model/unit';

/** What Flux, envsubst, Ansible, a vault plugin or SOPS replaces before the cluster sees it. */
const PLACEHOLDER = /\$\{[^}]*\}|\{\{.*\}\}|<path:|ENC\[/;

/** A finding about a value that is only a placeholder proves nothing, unless Argo CD applies that value as it is. */
export function allowingForPlaceholders(finding: Finding, unit: Unit | undefined): Finding[] {
  // Only the files of a repository are run through such tools.
  if (unit?.source === undefined) return [finding];
  const { application, deployer } = unit;
  const { resource, subject } = finding;
  const values = leavesOf([resource?.name, resource?.namespace, subject]);
  const doubt = resource?.origin.doubt;
  // A vault plugin also fills in <name>.
  if (doubt && values.some((value) => PLACEHOLDER.test(value) || /<[\w-]+>|\$[A-Z_]{2}/.test(value))) return [];
  if (application || !values.some((value) => PLACEHOLDER.test(value))) return allowingForDoubt(finding, doubt);
  return deployer.substitutesVariables ? [] : [asWarning(finding)];
}
