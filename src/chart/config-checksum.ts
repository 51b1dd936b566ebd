import { IConstruct } from 'constructs';
import { createHash, scryptSync } from 'node:crypto';
import { Finding } from '../findings/finding';
import { appendTo, KubeObject, record, withSortedKeys } from '../manifest/json';
import { documentsIn, labelOf, Resource, writtenLabelOf } from '../manifest/resource';
import { accompanies, clustersOf, indexOf } from '../model/clusters';
import { ObjectIndex } from '../model/object-index';
import { Platform } from '../model/platform';
import { allReferences, references } from '../model/references';
import { targetOf } from '../model/resolve';
import { objectOf } from './collect';
import { declarationsOn } from './declarations';
import { Replacements } from './fallbacks';
import { findingOn } from './problems';

const CONFIG_CHECKSUM = 'cdk8s-waves/config-checksum';
/** The kinds that replace their pods when `spec.template` changes. A Job's cannot be changed at all. */
const ROLLING = ['Deployment', 'StatefulSet', 'DaemonSet', 'Rollout', 'DeploymentConfig'];
/** About 20 ms for each Secret, and so for each guess at one. */
const SCRYPT = { N: 2 ** 13 };

/** What a pod would read, however it is spelt. */
function contentOf({ kind, body }: Resource): string {
  const [plain, encoded] = kind === 'Secret' ? [body.stringData, body.data] : [body.data, body.binaryData];
  const encode = ([key, value]: [string, unknown]): string[] => [key, Buffer.from(String(value)).toString('base64')];
  return JSON.stringify(
    withSortedKeys({ ...record(encoded), ...Object.fromEntries(Object.entries(record(plain)).map(encode)) }),
  );
}

/** People who may not read a Secret can often read pods, so a Secret's digest is salted, and slow to try guesses on. */
function digestOf(source: Resource, salt: string): string {
  if (source.kind !== 'Secret') return createHash('sha256').update(contentOf(source)).digest('hex');
  return scryptSync(contentOf(source), `${writtenLabelOf(source)} ${salt}`, 32, SCRYPT).toString('hex');
}

function withChecksum(body: KubeObject, checksum: string): KubeObject {
  const { template } = body.spec;
  const annotations = { ...template.metadata?.annotations, [CONFIG_CHECKSUM]: checksum };
  return {
    ...body,
    spec: { ...body.spec, template: { ...template, metadata: { ...template.metadata, annotations } } },
  };
}

function saltOver(construct: IConstruct | undefined): string | undefined {
  return construct && (declarationsOn(construct)?.checksumSalt ?? saltOver(construct.node.scope));
}

function unsalted(workload: Resource, secrets: readonly Resource[]): Finding {
  const names = [...new Set(secrets.map(labelOf))].join(' or ');
  return findingOn(objectOf(workload)!, 'warning', {
    id: 'unsalted-secret',
    cause: `its pods do not restart when ${names} changes: a checksum with no salt would let anyone who can read pods test guesses at a Secret`,
    fix: 'give restartOnConfigChange a salt: random text that only those who may read the Secret can see',
  });
}

/** @param leftOut gets the Secrets of each workload that has no salt */
function checksumsIn(
  objects: ObjectIndex,
  isWith: ReturnType<typeof accompanies>,
  leftOut: Map<Resource, Resource[]>,
): Map<KubeObject, string> {
  const { platform } = objects;
  const known = new Map<string, string>();
  const digests = new Map<KubeObject, string[]>();
  for (const reference of allReferences(objects, 'settings', 'pull-secret')) {
    const resource = reference.from;
    const salt = resource.external || !ROLLING.includes(resource.kind) ? undefined : saltOver(objectOf(resource));
    const found = salt === undefined ? undefined : targetOf(objects, reference);
    const source = objects
      .appliedCopiesOf(found)
      .find((holder) => isWith(platform.unitOf(holder)!, platform.unitOf(resource)!));
    // The kubelet reads a pull Secret anew at each pull.
    const isForPulling = references(objects, resource, 'pull-secret').some(({ name }) => name === reference.name);
    if (!source || (isForPulling && /^kubernetes.io\/docker/.test(source.body.type))) continue;
    if (source.kind === 'Secret' && !salt?.trim()) {
      appendTo(leftOut, resource, source);
      continue;
    }
    const key = `${source.key} ${salt}`;
    if (!known.has(key)) known.set(key, `${writtenLabelOf(source)} ${digestOf(source, salt!)}`);
    appendTo(digests, resource.body, known.get(key)!);
  }
  const checksumOf = (parts: string[]): string =>
    createHash('sha256')
      .update([...new Set(parts)].sort().join('\n'))
      .digest('hex')
      .slice(0, 16);
  return new Map([...digests].map(([body, parts]) => [body, checksumOf(parts)]));
}

/** The workloads that ask for it, with a checksum of their ConfigMaps, and with a salt their Secrets, in the pod template. */
export function withConfigChecksums(platform: Platform): { replacements: Replacements; findings: Finding[] } {
  const leftOut = new Map<Resource, Resource[]>();
  const [replacements, isWith] = [new Map() as Replacements, accompanies(platform)];
  for (const cluster of clustersOf(platform)) {
    const checksums = checksumsIn(indexOf(platform, cluster), isWith, leftOut);
    for (const document of documentsIn(cluster.units)) {
      const checksum = checksums.get(document.body);
      if (checksum) replacements.set(document, { ...document, body: withChecksum(document.body, checksum) });
    }
  }
  return { replacements, findings: [...leftOut].map(([workload, secrets]) => unsalted(workload, secrets)) };
}
