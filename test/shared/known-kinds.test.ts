import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { loadAll } from 'js-yaml';
import { schemaOf } from '../../src/schema';
import { eventually } from '../cluster/harness/eventually';
import { RULES } from '../custom/traefik-rules';
import { scratch } from '../support/charts';
import { sharedFile } from '../support/shared';

const FILES = ['argo-cd', 'cert-manager', 'traefik', 'gateway-api-standard'].map((name) => ['crds', `${name}.yaml`]);
const VERSIONS = FILES.flatMap((path) => loadAll(readFileSync(sharedFile(...path), 'utf8')) as any[])
  .filter(Boolean)
  .flatMap(({ spec: { group, names, versions } }) =>
    versions.map(({ name, schema }: any) => [`${group}/${name}`, names.kind, schema.openAPIV3Schema]),
  );

const typeOf = (schema: any): string | undefined => (schema['x-kubernetes-int-or-string'] ? 'either' : schema.type);

/** Where our schema would find fault with what upstream's accepts, or lets pass a type that it does not. */
function differences(ours: any, theirs: any, path: string): string[] {
  if (!ours) return [`${path} is unknown`];
  if (typeOf(ours) !== typeOf(theirs)) return [`${path} is ${typeOf(ours)}`];
  const isOptional = (name: string) => !theirs.required?.includes(name) || 'default' in theirs.properties[name];
  const hasDefault = (name: string) => 'default' in ours.properties[name];
  const limits = ['pattern', 'minLength', 'minItems', 'maxItems', 'minimum', 'maximum', 'default'];
  return [
    ...(ours.required ?? [])
      .filter((name: string) => isOptional(name) && !hasDefault(name))
      .map((name: string) => `${path}.${name} is required`),
    ...(ours.enum && (theirs.enum ?? ['any']).some((value: string) => !ours.enum.includes(value))
      ? [`${path} lacks a value`]
      : []),
    ...limits
      .filter((limit) => limit in ours && !isDeepStrictEqual(ours[limit], theirs[limit]))
      .map((limit) => `${path} has a ${limit}`),
    ...Object.keys(theirs.properties ?? {}).flatMap((name) =>
      differences(ours.properties?.[name], theirs.properties[name], `${path}.${name}`),
    ),
    ...['items', 'additionalProperties'].flatMap((key) =>
      theirs[key] ? differences(ours[key], theirs[key], path) : [],
    ),
  ];
}

test.each(VERSIONS)("what we know of %s %s agrees with upstream's CRD", (apiVersion, kind, theirs) => {
  const ours = schemaOf({ apiVersion, kind }, { schemaSourceOf: () => undefined })?.openApi;
  expect(differences(ours?.properties.spec, theirs.properties.spec, 'spec')).toEqual([]);
});

async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  const { port } = server.address() as AddressInfo;
  await new Promise((closed) => server.close(closed));
  return port;
}

test('Traefik drops the rules that we say it drops, and no others', async () => {
  const [file, address] = [join(scratch(), 'routes.yaml'), `127.0.0.1:${await freePort()}`];
  const routers = Object.fromEntries(
    RULES.map(([rule], i) => [`r${i}`, { rule, service: 'noop@internal', priority: 1, entryPoints: ['traefik'] }]),
  );
  writeFileSync(file, JSON.stringify({ http: { routers } }));
  const quiet = ['--global.checkNewVersion=false', '--global.sendAnonymousUsage=false'];
  const flags = [`--entryPoints.traefik.address=${address}`, '--api.insecure', `--providers.file.filename=${file}`];
  const traefik = spawn('traefik', [...quiet, ...flags], { stdio: 'ignore' });
  try {
    await eventually(
      async () => {
        const loaded = (await (await fetch(`http://${address}/api/http/routers`)).json()) as any[];
        expect(RULES.map(([rule], i) => [rule, loaded.find(({ name }) => name === `r${i}@file`)?.status])).toEqual(
          RULES.map(([rule, id, isLoaded]) => [rule, !id || isLoaded ? 'enabled' : 'disabled']),
        );
      },
      { seconds: 15 },
    );
  } finally {
    traefik.kill('SIGKILL');
  }
});
