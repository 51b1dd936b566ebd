import { about, errorAt, Finding, formatOrigin, warningAt } from '../../findings/finding';
import { itemsOf } from '../../manifest/annotations';
import { getOrInsert, list } from '../../manifest/json';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { Check } from '../check';
import { ALB, albGroups, classParamsOf } from './alb-groups';

/** What a load balancer has one of. The controller stops updating a group whose members differ in any. */
const SINGLE = [
  ...['scheme', 'load-balancer-name', 'ip-address-type', 'subnets', 'security-groups'],
  ...['ssl-redirect', 'ssl-policy', 'wafv2-acl-arn', 'waf-acl-id'],
];
const KEYED = ['load-balancer-attributes', 'tags'];

function albAnnotation({ body }: Resource, name: string): string | undefined {
  return annotationOf(body, ALB + name);
}

/** Such as `HTTPS 443`. */
function portsOf(member: Resource): string[] {
  const given = albAnnotation(member, 'listen-ports');
  if (given === undefined) return [albAnnotation(member, 'certificate-arn') ? 'HTTPS 443' : 'HTTP 80'];
  return [...given.matchAll(/"(HTTPS?)"\s*:\s*(\d+)/g)].map(([, protocol, port]) => `${protocol} ${port}`);
}

function settingsOf(member: Resource): [string, string][] {
  const valueOf = (name: string): string => itemsOf(albAnnotation(member, name)).sort().join();
  const settings: [string, string][] = [
    ...SINGLE.map((name): [string, string] => [name, valueOf(name)]),
    ...portsOf(member).map((port): [string, string] => [`inbound-cidrs on ${port}`, valueOf('inbound-cidrs')]),
    ...KEYED.flatMap((name) =>
      itemsOf(albAnnotation(member, name)).map((item): [string, string] => {
        const [key, value = ''] = item.split('=').map((part) => part.trim());
        return [`${key} in ${name}`, value];
      }),
    ),
  ];
  return settings.filter(([, value]) => value !== '');
}

function disagreements(members: readonly Resource[]): Finding[] {
  const findings = new Map<Resource, Finding>();
  const report = (member: Resource, other: Resource, cause: string, fix: string, ...values: string[]): void => {
    const blamed = member.external ? other : member;
    const where = formatOrigin((blamed === member ? other : member).origin);
    const shared = `${labelOf(member)} shares a load balancer with ${labelOf(other)} (${where}), ${cause}`;
    // Values that differ stop all updates, and an allow-list that is not applied keeps nobody out.
    const dropsGuard = values.length > 0 && [member, other].some((each) => albAnnotation(each, 'inbound-cidrs'));
    if (!blamed.external && !findings.has(blamed))
      findings.set(
        blamed,
        about((dropsGuard ? errorAt : warningAt)(blamed, 'alb-group-conflict', shared, fix), ...values),
      );
  };
  const first = new Map<string, { member: Resource; value: string }>();
  for (const member of members) {
    for (const [name, value] of settingsOf(member)) {
      const known = getOrInsert(first, name, () => ({ member, value }));
      if (known.value === value) continue;
      const cause =
        `but they differ in ${name}, ${JSON.stringify(value)} against ${JSON.stringify(known.value)}, ` +
        'so the controller updates neither';
      const fix = 'give both the same value, or put them in different groups';
      report(member, known.member, cause, fix, value, known.value);
    }
  }
  const redirecting = first.get('ssl-redirect')?.member;
  for (const member of members) {
    const ports = portsOf(member);
    if (redirecting && redirecting !== member && ports.length > 0 && ports.every((port) => port.startsWith('HTTP ')))
      report(member, redirecting, 'whose redirect to HTTPS takes the only port that it listens on', 'give it TLS too');
    const limiting = ports.map((port) => first.get(`inbound-cidrs on ${port}`)?.member).find(Boolean);
    if (limiting && !albAnnotation(member, 'inbound-cidrs'))
      report(member, limiting, 'whose allow-list holds for both', 'give it the same inbound-cidrs, or another group');
  }
  return [...findings.values()];
}

function faultsOf(objects: ObjectIndex, ingress: Resource): Finding[] {
  const params = classParamsOf(objects, ingress);
  const findings: Finding[] = [];
  const { rules, tls } = ingress.body.spec ?? {};
  const hasHost = list(rules).some((rule) => rule?.host) || list(tls).some((entry) => list(entry?.hosts).length > 0);
  const hasCertificate = albAnnotation(ingress, 'certificate-arn') ?? params?.body.spec?.certificateArn;
  if (!hasHost && !hasCertificate && portsOf(ingress).some((port) => port.startsWith('HTTPS'))) {
    const cause = `${labelOf(ingress)} listens for HTTPS, but has neither a certificate nor a host to find one by`;
    findings.push(
      warningAt(ingress, 'certificate-without-host', cause, 'set a host, or certificateArns on the dialect'),
    );
  }
  if (params?.body.spec?.inboundCIDRs && albAnnotation(ingress, 'inbound-cidrs')) {
    const cause = `the allow-list of ${labelOf(ingress)} is replaced by the inboundCIDRs of ${labelOf(params)}`;
    findings.push(errorAt(ingress, 'guard-undone', cause, 'use a class whose parameters have no inboundCIDRs'));
  }
  return findings;
}

/** Most are warnings: parameters of the class that the input does not show may settle them. */
export const albFaults: Check = ({ objects }) =>
  objects
    .view(albGroups)
    .flatMap((members) => [
      ...(members.length > 1 ? disagreements(members) : []),
      ...members.filter(({ external }) => !external).flatMap((member) => faultsOf(objects, member)),
    ]);
