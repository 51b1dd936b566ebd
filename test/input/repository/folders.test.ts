import './fake-programs';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { command } from '../../support/cli';
import {
  annotated,
  at,
  claim,
  deployment,
  job,
  mountsSecret,
  object,
  readsConfig,
  secret,
} from '../../support/objects';
import { configMap } from '../files/support';
import { BAD, check, kustomization, repositoryWith } from './support';

describe('with no Applications', () => {
  test('each top folder of a checkout is a unit, and environments under one are told apart', async () => {
    const same = [configMap('a')];
    const files = { 'tools/a.yaml': same, 'tools/more/b.yaml': [configMap('b')], 'envs/ns.yaml': [configMap('c')] };
    const { read, found } = await check(
      repositoryWith({ ...files, 'envs/dev/a.yaml': same, 'envs/prod/a.yaml': same }),
    );
    expect([read, found]).toEqual([{ 'envs/': 1, 'envs/dev/': 1, 'envs/prod/': 1, 'tools/': 2 }, []]);
  });

  test("templates are listed, and Flux's variables are no fault", async () => {
    const { found, passedOver } = await check(
      repositoryWith({
        'flux/a.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n',
        'app/a.yaml': [configMap('${NAME}')],
        'ansible/a.yaml': 'apiVersion: v1\nkind: A\nmetadata:\n  name: {{ name }}-{{ more }}\n',
      }),
    );
    expect(found).toEqual([]);
    expect(passedOver).toContain('ansible/a.yaml: it is a template, which some other tool fills in');
  });

  test('only a finding about a placeholder is put down to it', async () => {
    const ofTeam = (name: string, team: string) => ({
      ...configMap(name),
      metadata: { name, labels: { team } },
      data: { host: '${HOST}' },
    });
    const { found } = await check(
      repositoryWith({
        'flux/a.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n',
        'app/filled.yaml': [ofTeam('filled', '${TEAM}')],
        'app/wrong.yaml': [ofTeam('wrong', 'a b')],
      }),
    );
    expect(found).toEqual([expect.stringMatching(/invalid-label.*wrong\.yaml/)]);
  });

  test('a link to a folder that nothing else reaches is listed', async () => {
    const root = repositoryWith({
      ...kustomization('prod', { resources: ['used'] }),
      ...kustomization('base', { resources: ['a.yaml'] }),
      'base/a.yaml': [configMap('a')],
      'common/a.yaml': [BAD],
    });
    symlinkSync('../base', join(root, 'prod/used'));
    symlinkSync('../common', join(root, 'prod/common'));
    expect((await check(join(root, 'prod'))).passedOver).toEqual([
      'common: it is a link to a folder, and nothing names it',
    ]);
    expect((await check(root)).passedOver).toEqual([]);
  });

  test('a Score file is no manifest that lacks its kind', async () => {
    const score = 'apiVersion: score.dev/v1b1\nmetadata: {name: a}\n';
    expect((await check(repositoryWith({ 'a.yaml': [configMap('a')], 'score.yaml': score }))).found).toEqual([]);
  });
});

test('a HelmRelease silences nothing in a folder that Flux does not apply', async () => {
  const huge = [configMap('huge')].map((body) => ({ ...body, data: { text: 'x'.repeat(300_000) } }));
  const files = { 'shop/huge.yaml': huge };
  const release = 'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a, namespace: other}\n';
  const { found } = await check(repositoryWith(files));
  expect(found).toEqual(['error needs-server-side-apply shop/huge.yaml']);
  expect((await check(repositoryWith({ ...files, 'other/release.yaml': release }))).found).toEqual(found);
});

test('what Flux applies is checked as server-side apply, with no kind excluded', async () => {
  const files = {
    'shop/huge.yaml': [{ ...configMap('huge'), data: { text: 'x'.repeat(300_000) } }],
    'shop/endpoints.yaml': [{ apiVersion: 'v1', kind: 'Endpoints', metadata: { name: 'a' } }],
    'shop/web.yaml': [deployment('web', { container: { env: [{ name: 'A' }, { name: 'A' }] } })],
  };
  expect((await check(repositoryWith(files))).found.sort()).toEqual([
    'error needs-server-side-apply shop/huge.yaml',
    'warning excluded-kind shop/endpoints.yaml',
    'warning repeated-entry shop/web.yaml',
  ]);
  const flux = 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n';
  const { found } = await check(repositoryWith({ ...files, 'flux/a.yaml': flux }));
  expect(found).toEqual(['error repeated-entry shop/web.yaml']);
});

test("what Flux applies is not held to Argo CD's hooks and waves", async () => {
  const files = {
    'shop/data.yaml': [annotated(claim('data'), { 'helm.sh/hook': 'pre-install' })],
    'shop/web.yaml': [at(1, configMap('settings')), at(0, deployment('web', readsConfig('settings')))],
  };
  expect((await check(repositoryWith(files))).found).toEqual(
    expect.arrayContaining(['error hook-deletes-data shop/data.yaml', 'error needs-later-object shop/web.yaml']),
  );
  const flux = 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n';
  expect((await check(repositoryWith({ ...files, 'flux/a.yaml': flux }))).found).toEqual([]);
});

describe('under Flux, a hook is an object like any other', () => {
  const flux = {
    'flux/a.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n',
  };

  test('so it may repeat one, and a Job that deletes itself need not become one', async () => {
    const files = {
      'shop/a.yaml': [secret('login'), annotated(secret('login'), { 'helm.sh/hook': 'test' })],
      'shop/job.yaml': [job('once', {}, { ttlSecondsAfterFinished: 0 })],
    };
    expect((await check(repositoryWith(files))).found).toEqual(['warning vanishing-job shop/job.yaml']);
    expect((await check(repositoryWith({ ...files, ...flux }))).found).toEqual(['error duplicate-object shop/a.yaml']);
  });

  test('so what it makes is missed when it goes', async () => {
    const maker = annotated(object('external-secrets.io/v1', 'ExternalSecret', 'login'), {
      'argocd.argoproj.io/hook': 'Skip',
    });
    const side = (...more: object[]) =>
      repositoryWith({ ...flux, 'shop/a.yaml': [deployment('web', mountsSecret('login')), ...more] });
    expect((await command(['diff', side(maker), side()])).stdout).toContain('removed-but-used');
  });
});
