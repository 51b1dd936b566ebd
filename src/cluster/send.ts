import { appendTo, KubeObject, list, Untyped } from '../manifest/json';
import { isKind, labelOf, Resource } from '../manifest/resource';
import { Connection, streamOf } from './connection';
import { messagesOf, withoutSecrets } from './messages';

/** Owns our fields in users' clusters, so it can never change. */
export const FIELD_MANAGER = 'cdk8s-waves';

export interface SendOptions {
  readonly forceConflicts?: boolean;
  readonly dryRun?: boolean;
}

export interface Sent {
  /** Under the names that the server gave them. */
  readonly accepted: Resource[];
  /** Those not known to have been accepted. */
  readonly failed: Resource[];
  readonly errors: string[];
  readonly warnings: string[];
}

const PLACEHOLDER_CAS = ['', 'Cg=='];

/** Leaves out placeholders for fields that a controller fills in. Claiming them would make every later run a conflict. */
function bodyToSend(resource: Resource): KubeObject {
  const { body } = resource;
  if (
    isKind(resource, 'rbac.authorization.k8s.io', 'ClusterRole') &&
    body.aggregationRule &&
    list(body.rules).length === 0
  )
    return { ...body, rules: undefined };
  if (!/^(admissionregistration|apiextensions|apiregistration)\.k8s\.io$/.test(resource.group)) return body;
  const copy = JSON.parse(JSON.stringify(body));
  const holders = [
    copy.spec,
    copy.spec?.conversion?.webhook?.clientConfig,
    ...list(copy.webhooks).map((webhook) => webhook?.clientConfig),
  ];
  holders
    .filter((holder: Untyped) => PLACEHOLDER_CAS.includes(holder?.caBundle))
    .forEach((holder) => delete holder.caBundle);
  return copy;
}

/** kubectl prints `kind.group/name` for each success, with no namespace, so namesakes count only if all of them got through. */
function unconfirmed(resources: readonly Resource[], stdout: string): Resource[] {
  const [namesakes, printed] = [new Map<string, Resource[]>(), new Map<string, string[]>()];
  const printedName = ({ kind, group, name }: Resource): string =>
    `${kind.toLowerCase()}${group && `.${group}`}/${name}`;
  for (const resource of resources) appendTo(namesakes, printedName(resource), resource);
  for (const line of stdout.split(/\r?\n/)) appendTo(printed, line, line);
  return resources.filter(
    (resource) => (printed.get(printedName(resource))?.length ?? 0) < namesakes.get(printedName(resource))!.length,
  );
}

/** Many of kubectl's errors, conflicts among them, name no object. They come in the objects' order, unless a kind is unknown. */
function attributed(errors: readonly string[], failed: readonly Resource[]): string[] {
  const inOrder =
    errors.length === failed.length &&
    (failed.length === 1 || !errors.some((error) => error.includes('resource mapping not found')));
  return errors.map((error, position) => (inOrder ? `${labelOf(failed[position])}: ${error}` : error));
}

async function call(
  connection: Connection,
  args: string[],
  resources: readonly Resource[],
  dryRun?: boolean,
): Promise<Sent & { stdout: string }> {
  const flags = [
    `--field-manager=${FIELD_MANAGER}`,
    ...(dryRun ? ['--dry-run=server'] : []),
    '--output=name',
    '--filename=-',
  ];
  const { ok, stdout, stderr } = await connection.kubectl.attempt(
    [...args, ...flags],
    streamOf(resources.map(bodyToSend)),
  );
  const { errors, warnings } = messagesOf(withoutSecrets(stderr, resources));
  const doubtful = ok ? [] : unconfirmed(resources, stdout);
  const failed = new Set(ok || doubtful.length > 0 ? doubtful : resources);
  return {
    accepted: resources.filter((one) => !failed.has(one)),
    failed: [...failed],
    errors: ok ? [] : attributed(errors, [...failed]),
    warnings,
    stdout,
  };
}

/** One server-side apply for all the objects. Those with `generateName` cannot be applied, so each is then created. */
export async function send(
  connection: Connection,
  resources: readonly Resource[],
  { forceConflicts, dryRun }: SendOptions,
): Promise<Sent> {
  const named = resources.filter(({ body }) => body.metadata.name);
  const results: Sent[] = [];
  if (named.length > 0)
    results.push(
      await call(
        connection,
        ['apply', '--server-side', ...(forceConflicts ? ['--force-conflicts'] : [])],
        named,
        dryRun,
      ),
    );
  for (const resource of resources.filter(({ body }) => !body.metadata.name)) {
    const result = await call(connection, ['create'], [resource], dryRun);
    results.push({
      ...result,
      accepted: result.accepted.map((created) => ({ ...created, name: result.stdout.trim().replace(/^.*\//, '') })),
    });
  }
  return {
    accepted: results.flatMap(({ accepted }) => accepted),
    failed: results.flatMap(({ failed }) => failed),
    errors: results.flatMap(({ errors }) => errors),
    warnings: results.flatMap(({ warnings }) => warnings),
  };
}
