import { eventually, startProcess } from '../harness';

const PROXY = 'http://127.0.0.1:18001';

export interface ServedKind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
}

const pathOf = (apiVersion: string) => (apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`);
const get = async (path: string): Promise<any> => (await fetch(PROXY + path)).json();

/** Opens a way to the API server that costs no process for each request, and gives the kinds that it serves. */
export async function connect(): Promise<ServedKind[]> {
  startProcess('kubectl', ['proxy', '--port=18001']);
  const { groups } = await eventually(() => get('/apis'));
  const versions = ['v1', ...groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion))];
  const lists = await Promise.all(versions.map((apiVersion) => get(pathOf(apiVersion))));
  return lists.flatMap(({ resources }, i) =>
    resources.filter(({ name }) => !name.includes('/')).map((resource) => ({ ...resource, apiVersion: versions[i] })),
  );
}

/** The answer to a strict dry run of creating the object. */
export async function dryRun({ apiVersion, name, namespaced }: ServedKind, body: any) {
  const written = body.metadata?.namespace;
  const namespace = typeof written === 'string' && /^[\w-]+$/.test(written) ? written : 'default';
  const path = `${pathOf(apiVersion)}${namespaced ? `/namespaces/${namespace}` : ''}/${name}`;
  const reply = await fetch(`${PROXY}${path}?dryRun=All&fieldValidation=Strict`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const text = await reply.text();
  return { status: reply.status, message: reply.ok ? '' : text.replace(/^.*?"message":\s*"/s, '').slice(0, 400) };
}
