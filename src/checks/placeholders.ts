import { asWarning, Finding } from '../findings/finding';
import { leavesOf, record } from '../manifest/json';
import { Doubt, Resource } from '../manifest/resource';
import { allowingForDoubt, Unit } from '../model/unit';

/** What Flux, envsubst, Ansible or SOPS replaces before the cluster sees it. */
const PLACEHOLDER = /\$\{[^}]*\}|\{\{.*\}\}|ENC\[/;
/** In a program, `${name}` is a template literal in the wrong quotes. Nobody writes these by mistake. */
const DELIBERATE = /\$\{[A-Z][A-Z0-9_]*(\}|:?[-=])|ENC\[/;
/** What a plugin for a vault fills in. Argo CD finds one by itself, so no Application need name it. */
const OF_VAULT = /<path:/;
const VAULT_NAME = /<[\w.-]+( *\|[^>]*)?>/;

function asksVault({ body }: Resource): boolean {
  return Object.keys(record(body.metadata?.annotations)).some((key) => key.startsWith('avp.kubernetes.io/'));
}

/** The greatest, of its object and of those that it rests on. */
function doubtOf({ resource, restsOn = [] }: Finding): Doubt | undefined {
  const doubts = [resource, ...restsOn].flatMap((each) => each?.origin.doubt ?? []);
  return doubts.find(({ isUnfinished }) => isUnfinished) ?? doubts[0];
}

/** A finding about a value that is only a placeholder proves nothing, unless Argo CD applies that value as it is. */
export function allowingForPlaceholders(finding: Finding, unit: Unit | undefined): Finding[] {
  const { resource, subject } = finding;
  const values = leavesOf([resource?.name, resource?.namespace, subject]);
  const holds = (pattern: RegExp): boolean => values.some((value) => pattern.test(value));
  if (holds(OF_VAULT) || (resource && asksVault(resource) && holds(VAULT_NAME))) return [];
  // Outside a repository, nothing says what the files are run through.
  if (unit?.source === undefined) return [holds(DELIBERATE) ? asWarning(finding) : finding];
  const doubt = doubtOf(finding);
  if (doubt && [PLACEHOLDER, VAULT_NAME, /\$[A-Z_]{2}/].some(holds)) return [];
  if (unit.application || !holds(PLACEHOLDER)) return allowingForDoubt(finding, doubt);
  return unit.deployer.substitutesVariables ? [] : [asWarning(finding)];
}
