import { generatedName } from '../../manifest/kinds';
import { ObjectIndex } from '../../model/object-index';
import { isKind, Resource } from '../../manifest/resource';
import { DNS_LABEL, DNS_SUBDOMAIN, SERVICE_NAME, Syntax } from '../../manifest/syntax';
import { Check } from '../check';
import { inspectEach } from '../../schema/field-report';

/** All that the API server asks of any name. RBAC asks no more, which is how `system:node` can exist. */
const PATH_SEGMENT: Syntax = { expected: 'a name without "/" or "%"', accepts: (name) => !/^\.{0,2}$|[/%]/.test(name) };

function shortSubdomain(maxLength: number): Syntax {
  return {
    expected: DNS_SUBDOMAIN.expected.replace('253', `${maxLength}`),
    accepts: (name) => name.length <= maxLength && DNS_SUBDOMAIN.accepts(name),
  };
}

/** A Job's name becomes a label on its pods, and a CronJob adds 11 characters to name its Jobs. */
const JOB_NAME = shortSubdomain(63);
const STRICTER = new Map([
  ['/Namespace', DNS_LABEL],
  ['/Service', SERVICE_NAME],
  ['apps/StatefulSet', DNS_LABEL],
  ['batch/Job', JOB_NAME],
  ['batch/CronJob', shortSubdomain(52)],
]);

/**
 * The groups that name their objects by DNS subdomain. An unknown group may be an aggregated API, with rules of its
 * own.
 */
const SUBDOMAIN_GROUPS = new Set([
  '',
  'apps',
  'autoscaling',
  'batch',
  'argoproj.io',
  'cert-manager.io',
  'traefik.io',
  ...'admissionregistration apiextensions discovery gateway.networking networking node scheduling storage'
    .split(' ')
    .map((name) => `${name}.k8s.io`),
]);
const EXCEPTIONS = new Set(['/Event', 'networking.k8s.io/IPAddress', 'storage.k8s.io/CSIDriver']);

function nameSyntaxOf({ group, kind }: Resource, objects: ObjectIndex): Syntax {
  const key = `${group}/${kind}`;
  return (
    STRICTER.get(key) ??
    ((SUBDOMAIN_GROUPS.has(group) && !EXCEPTIONS.has(key)) || objects.definitionOf(group, kind)
      ? DNS_SUBDOMAIN
      : PATH_SEGMENT)
  );
}

function generatedFrom(prefix: unknown): unknown {
  return typeof prefix === 'string' ? generatedName(prefix, 'xxxxx') : prefix;
}

export const invalidName: Check = ({ objects }) =>
  objects.kinds.flatMap((resources) => {
    const ofKind = nameSyntaxOf(resources[0], objects);
    const areJobs = isKind(resources[0], 'batch', 'Job');
    return inspectEach(resources, (report) => {
      const { body, clusterScoped } = report.resource;
      const { metadata } = body;
      const syntax = areJobs && body.spec?.manualSelector !== true ? JOB_NAME : ofKind;
      if (metadata?.name || !metadata?.generateName)
        report.required('invalid-name', 'metadata.name', metadata?.name, syntax);
      else report.required('invalid-name', 'the generated name', generatedFrom(metadata.generateName), syntax);
      if (!clusterScoped) report.optional('invalid-name', 'metadata.namespace', metadata?.namespace, DNS_LABEL);
    });
  });
