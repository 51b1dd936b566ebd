import { execFileSync } from 'node:child_process';
import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { load } from '../../../src/input/load';
import { readSettings } from '../../../src/input/repository/settings';
import { InputUnit } from '../../../src/input/unit';
import { folderWith } from '../../input/files/support';
import { everyFeature } from '../../input/repository/every-feature';
import { refusals } from '../../input/repository/refusals';
import { repositoryWith } from '../../input/repository/support';
import { commit, eventually, getObject, kubectl, listObjects, REPO_URL, startGit } from '../harness';
import { installBareArgoCd } from './bare-install';
import { startApplicationSets, startArgoCd } from './programs';

const NAMESPACE = 'gitops';
const TRACKING = 'argocd.argoproj.io/tracking-id';

/**
 * What the repository server answered for an Application, from the cache in which it keeps each answer. There, one
 * from outside Argo CD's namespace is NAMESPACE_NAME.
 */
function renderedByArgoCd(application: string): any[] {
  const redis = (...args: string[]) => execFileSync('redis-cli', ['-h', '127.0.0.1', '--raw', ...args]);
  const keys = redis('keys', `mfst|*[|_]${application}|*`).toString().split('\n').filter(Boolean);
  const answers = keys.map((key) => JSON.parse(gunzipSync(redis('get', key).subarray(0, -1)).toString()));
  return answers.flatMap(({ manifestResponse }) => manifestResponse?.manifests ?? []).map((text) => JSON.parse(text));
}

/** As the controller applies it, but with no tracking annotation. */
function asApplied(body: any, namespace: string): any {
  delete body.metadata.annotations?.[TRACKING];
  if (Object.keys(body.metadata.annotations ?? {}).length === 0) delete body.metadata.annotations;
  if (!['Namespace', 'CustomResourceDefinition'].includes(body.kind)) body.metadata.namespace ??= namespace;
  return body;
}

const labelOf = ({ kind, metadata }: any) => `${kind}/${metadata.namespace}/${metadata.name}`;
const byLabel = (bodies: any[]) => Object.fromEntries(bodies.map((body) => [labelOf(body), body]));

async function startEverything(root: string): Promise<void> {
  startGit();
  commit(Object.fromEntries(readdirSync(root).flatMap((name) => (name === '.git' ? [] : [[name, join(root, name)]]))));
  installBareArgoCd(NAMESPACE);
  await startArgoCd(NAMESPACE, '--application-namespaces=retail');
  startApplicationSets(NAMESPACE);
  kubectl(['apply', `--namespace=${NAMESPACE}`, `--filename=${join(root, 'bootstrap')}`]);
}

(process.env.ARGOCD_BIN ? describe : describe.skip)('a repository that uses every feature', () => {
  let units: InputUnit[];

  beforeAll(async () => {
    const root = realpathSync(repositoryWith(everyFeature(REPO_URL), REPO_URL));
    await startEverything(root);
    const contents = await load([root], { root, settings: readSettings(root), env: process.env });
    units = contents.units.filter(({ application }) => application);
  }, 180_000);

  test('gives the Applications that Argo CD makes of it', async () => {
    expect(units.flatMap(({ skipped }) => skipped)).toEqual([]);
    expect(units).toHaveLength(20);
    await eventually(
      () => {
        const states = listObjects('applications').map(({ metadata, status }) => {
          const errors = status?.conditions?.filter(({ type }) => type.endsWith('Error')) ?? [];
          return [metadata.name, status?.reconciledAt ? errors : 'not compared yet'];
        });
        expect(Object.fromEntries(states)).toEqual(Object.fromEntries(units.map(({ name }) => [name, []])));
      },
      { seconds: 90 },
    );
  });

  test("gives each of them the objects of Argo CD's repository server", () => {
    const single = units.filter(({ name }) => name !== 'several');
    const ours = single.map(({ name, documents }) => [name, byLabel(documents.map(({ body }) => body))]);
    const theirs = single.map(({ name, application }) => {
      return [name, byLabel(renderedByArgoCd(name).map((body) => asApplied(body, application!.namespace)))];
    });
    expect(single.filter(({ documents }) => documents.length === 0)).toEqual([]);
    expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(theirs));
  });

  test('takes an object that two sources have from the one that Argo CD applies', async () => {
    const ours = units.find(({ name }) => name === 'several')!.documents.map(({ body }) => body);
    const theirs = renderedByArgoCd('several').map((body) => asApplied(body, 'several'));
    expect(Object.keys(byLabel(ours)).sort()).toEqual(Object.keys(byLabel(theirs)).sort());
    expect(theirs).toEqual(expect.arrayContaining(ours));
    const { data } = byLabel(ours)['ConfigMap/several/several-shop'];
    await eventually(() => expect(getObject('configmap', 'several-shop', 'several').data).toEqual(data), {
      seconds: 15,
    });
  });

  test('fails on what we say that it refuses, and takes what is like it', async () => {
    const cases = refusals(REPO_URL);
    const root = folderWith(Object.assign({}, ...cases.map(({ files }) => files)));
    commit(Object.fromEntries(cases.map(({ name }) => [name, join(root, name)])));
    const items = cases.map(({ definition }) => definition);
    kubectl(['apply', `--namespace=${NAMESPACE}`, '--filename=-'], { apiVersion: 'v1', kind: 'List', items });
    await eventually(
      () => {
        const all = [...listObjects('applications'), ...listObjects('applicationsets')];
        const verdicts = cases.map(({ name }) => {
          const own = all.filter(({ metadata }) => (metadata.ownerReferences?.[0] ?? metadata).name === name);
          const errors = own
            .flatMap(({ status }) => status?.conditions ?? [])
            .filter(({ type, status }) => type.includes('Error') && status !== 'False');
          const isCompared = own.some(({ status }) => status?.reconciledAt);
          return [name, errors.map(({ message }) => message).join() || (isCompared ? 'taken' : '')];
        });
        const expected = cases.map(({ name, theirs }) => [name, theirs ? expect.stringMatching(theirs) : 'taken']);
        expect(Object.fromEntries(verdicts)).toEqual(Object.fromEntries(expected));
      },
      { seconds: 60 },
    );
  }, 90_000);
});
