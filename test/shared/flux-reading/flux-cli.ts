// Gives one of our units to `flux build kustomization --dry-run`.
import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { parseManifests } from '../../../src/input/files';
import { InputUnit } from '../../../src/input/unit';
import { fileWith } from '../../input/files/support';

const OWNER_LABELS = ['kustomize.toolkit.fluxcd.io/name', 'kustomize.toolkit.fluxcd.io/namespace'];

/**
 * Both sides lose exactly this:
 * - their order;
 * - the two owner labels, which Flux adds to every object, and `labels` if that leaves it empty;
 * - the `sops` field and the values of a Secret that SOPS has encrypted, which the CLI masks. Its keys stay.
 */
export function normalised(bodies: readonly any[]): any[] {
  const isMasked = (value: any): boolean => /^(ENC\[|\*\*SOPS\*\*|KipTT1BTKio=)/.test(value);
  const keyOf = ({ apiVersion, kind, metadata }: any): string =>
    `${apiVersion}/${kind}/${metadata.namespace}/${metadata.name}`;
  return bodies
    .map((each) => {
      const body = JSON.parse(JSON.stringify(each));
      for (const label of OWNER_LABELS) delete body.metadata.labels?.[label];
      if (Object.keys(body.metadata.labels ?? {}).length === 0) delete body.metadata.labels;
      if (body.kind !== 'Secret') return body;
      delete body.sops;
      for (const map of [body.data ?? {}, body.stringData ?? {}])
        for (const key of Object.keys(map)) if (isMasked(map[key])) map[key] = 'masked';
      return body;
    })
    .sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
}

export function ours({ documents, tracked = [] }: InputUnit): any[] {
  return normalised([...documents, ...tracked].map(({ body }) => body));
}

/**
 * @param path a folder that the CLI may write in
 * @param variables what `substituteFrom` gives, which a dry run does not read
 */
export function builtByFlux({ flux }: InputUnit, path: string, variables: object = {}, flags: string[] = []): any[] {
  const { document, name, namespace, spec } = flux!;
  const postBuild = spec.postBuild && { substitute: { ...variables, ...spec.postBuild.substitute } };
  const file = fileWith([
    { ...document.body, apiVersion: 'kustomize.toolkit.fluxcd.io/v1', spec: { ...spec, postBuild } },
  ]);
  const args = [
    'build',
    'kustomization',
    name,
    '-n',
    namespace,
    '--dry-run',
    '--kustomization-file',
    file,
    '--path',
    path,
  ];
  const env = { PATH: process.env.PATH, KUBECONFIG: devNull };
  const output = execFileSync('flux', [...args, ...flags], {
    env,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
  });
  return normalised(parseManifests(output, 'flux').map(({ body }) => body));
}
