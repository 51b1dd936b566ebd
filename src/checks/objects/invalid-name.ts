import { asWarning, Finding } from '../../findings/finding';
import { text } from '../../manifest/json';
import { generatedName } from '../../manifest/kinds';
import { kubeVersionOf } from '../../model/kube-version';
import { ObjectIndex } from '../../model/object-index';
import { isKind, Resource } from '../../manifest/resource';
import { DNS_LABEL, DNS_SUBDOMAIN, PATH_SEGMENT, SERVICE_NAME, Syntax } from '../../manifest/syntax';
import { Check } from '../check';
import { inspectEach } from '../../schema/field-report';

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
  ...'admissionregistration apiextensions coordination discovery events flowcontrol.apiserver gateway.networking networking node resource scheduling storage'
    .split(' ')
    .map((name) => `${name}.k8s.io`),
]);
const EXCEPTIONS = new Set(['/Event', 'networking.k8s.io/IPAddress', 'storage.k8s.io/CSIDriver']);

function nameSyntaxOf({ group, kind }: Resource, objects: ObjectIndex): Syntax {
  const key = `${group}/${kind}`;
  // From 1.36 the name of a Service may start with a digit.
  if (key === '/Service' && kubeVersionOf(objects)! >= 36) return DNS_LABEL;
  return (
    STRICTER.get(key) ??
    ((SUBDOMAIN_GROUPS.has(group) && !EXCEPTIONS.has(key)) || objects.definitionOf(group, kind)
      ? DNS_SUBDOMAIN
      : PATH_SEGMENT)
  );
}

/** With no version given, the cluster may be one that takes a Service whose name starts with a digit. */
function allowingForNewer(finding: Finding, objects: ObjectIndex): Finding {
  const { resource, subject: [field, name] = [], fix } = finding;
  const isLifted = isKind(resource!, '', 'Service') && field === 'metadata.name' && DNS_LABEL.accepts(text(name));
  if (!isLifted || kubeVersionOf(objects) !== undefined) return finding;
  return asWarning({ ...finding, fix: `${fix} (unless the cluster runs Kubernetes 1.36 or later)` });
}

export const invalidName: Check = ({ objects }) =>
  objects.kinds.flatMap((resources) => {
    const ofKind = nameSyntaxOf(resources[0], objects);
    const areJobs = isKind(resources[0], 'batch', 'Job');
    return inspectEach(resources, (report) => {
      const { body, clusterScoped } = report.resource;
      const { metadata } = body;
      const syntax = areJobs && body.spec?.manualSelector !== true ? JOB_NAME : ofKind;
      const { name, generateName, namespace } = metadata ?? {};
      // One of another type is for the check of fields.
      if (!name && typeof generateName === 'string' && generateName)
        report.required('invalid-name', 'the generated name', generatedName(generateName, 'xxxxx'), syntax);
      else if (typeof (name ?? '') === 'string') report.required('invalid-name', 'metadata.name', name, syntax);
      if (name && generateName && typeof generateName === 'string')
        report.required('invalid-name', 'metadata.generateName', generateName.replace(/(?<=.)-$/, 'a'), syntax);
      if (!clusterScoped && typeof namespace === 'string')
        report.optional('invalid-name', 'metadata.namespace', namespace, DNS_LABEL);
    }).map((finding) => allowingForNewer(finding, objects));
  });
