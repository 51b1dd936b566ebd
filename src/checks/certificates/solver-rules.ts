import { ValueChecker } from '../../findings/value-checker';
import { matching, oneHost, oneOf } from '../../manifest/value-syntax';
import { list, record, text, Untyped } from '../../manifest/json';
import { DNS_LABEL, HOST } from '../../manifest/syntax';
import { flagOf } from './solvers';

type Json = Readonly<Record<string, Untyped>>;

/** Each DNS-01 provider, and the fields that it cannot do without. */
const PROVIDERS: Readonly<Record<string, string[]>> = {
  acmeDNS: ['host', 'accountSecretRef'],
  akamai: ['serviceConsumerDomain', 'accessTokenSecretRef', 'clientSecretSecretRef', 'clientTokenSecretRef'],
  azureDNS: ['subscriptionID', 'resourceGroupName'],
  cloudDNS: ['project'],
  cloudflare: [],
  digitalocean: ['tokenSecretRef'],
  rfc2136: ['nameserver'],
  route53: [],
  webhook: ['groupName', 'solverName'],
};

const ZONE = oneHost('a domain such as example.com, which covers its subdomains');
const NAMESERVER = matching(
  /^(\[[0-9a-f:.]+\]|[^\s:[\]]+)(:\d*)?$/i,
  'a host with an optional port, and brackets around an IPv6 address',
);

/** Reports what cert-manager's webhook would refuse in one solver, as cert-manager spells it. */
export class SolverChecker {
  public constructor(private readonly check: ValueChecker) {}

  public solver(path: string, solver: Json): void {
    this.check.lenient.each('invalid-host', `${path}.dnsZones`, list(solver.selector?.dnsZones), ZONE);
    this.check.lenient.each('invalid-host', `${path}.dnsNames`, list(solver.selector?.dnsNames), HOST);
    const type = this.exactlyOne(path, solver, ['http01', 'dns01']);
    if (type === 'http01') this.http01(`${path}.http01`, record(solver.http01));
    if (type === 'dns01') this.dns01(`${path}.dns01`, record(solver.dns01));
  }

  private http01(path: string, http01: Json): void {
    const type = this.exactlyOne(path, http01, ['ingress', 'gatewayHTTPRoute']);
    if (!type) return;
    const config = record(http01[type]);
    this.check.syntax(
      'invalid-solver',
      `${path}.${type}.serviceType`,
      config.serviceType,
      oneOf('ClusterIP', 'NodePort'),
    );
    this.check.name(`${path}.${type}.ingressClassName`, config.ingressClassName);
    this.atMostOne(`${path}.${type}`, config, ['ingressClassName', 'class', 'name']);
    list(config.parentRefs).forEach((parent, index) =>
      this.gateway(`${path}.${type}.parentRefs[${index}]`, record(parent)),
    );
  }

  private gateway(path: string, parent: Json): void {
    this.needs(path, parent, ['name']);
    this.check.name(`${path}.name`, parent.name || undefined);
    this.check.name(`${path}.namespace`, parent.namespace ?? undefined, DNS_LABEL);
    this.check.name(`${path}.sectionName`, parent.sectionName ?? undefined);
  }

  private dns01(parent: string, dns01: Json): void {
    this.check.syntax('invalid-solver', `${parent}.cnameStrategy`, dns01.cnameStrategy, oneOf('None', 'Follow'));
    const provider = this.exactlyOne(parent, dns01, Object.keys(PROVIDERS));
    if (!provider) return;
    const [path, config] = [`${parent}.${provider}`, record(dns01[provider])];
    this.needs(path, config, PROVIDERS[provider]);
    for (const field of Object.keys(config).filter((name) => name.endsWith('SecretRef')))
      this.check.secretKey(`${path}.${field}`, config[field]);

    if (
      provider === 'cloudflare' &&
      this.exactlyOne(path, config, ['apiTokenSecretRef', 'apiKeySecretRef']) === 'apiKeySecretRef'
    )
      this.needs(path, config, ['email']);
    if (provider === 'rfc2136') this.rfc2136(path, config);
    if (provider === 'route53') {
      this.atMostOne(path, config, ['accessKeyID', 'accessKeyIDSecretRef']);
      this.together(path, config, [
        config.accessKeyID ? 'accessKeyID' : 'accessKeyIDSecretRef',
        'secretAccessKeySecretRef',
      ]);
    }
    if (provider === 'azureDNS') this.azure(path, config);
  }

  private rfc2136(path: string, config: Json): void {
    this.check.syntax('invalid-solver', `${path}.nameserver`, config.nameserver, NAMESERVER);
    this.check.syntax(
      'invalid-solver',
      `${path}.tsigAlgorithm`,
      text(config.tsigAlgorithm).toUpperCase() || undefined,
      oneOf('HMACMD5', 'HMACSHA1', 'HMACSHA256', 'HMACSHA512'),
    );
    this.together(path, config, ['tsigKeyName', 'tsigSecretSecretRef']);
  }

  private azure(path: string, config: Json): void {
    this.check.syntax(
      'invalid-solver',
      `${path}.environment`,
      config.environment,
      oneOf('AzurePublicCloud', 'AzureChinaCloud', 'AzureGermanCloud', 'AzureUSGovernmentCloud'),
    );
    this.together(path, config, ['clientID', 'clientSecretSecretRef', 'tenantID']);
    this.atMostOne(path, config, ['clientID', 'managedIdentity']);
    const identity = record(config.managedIdentity);
    this.atMostOne(`${path}.managedIdentity`, identity, ['clientID', 'resourceID']);
    if (identity.tenantID) this.needs(`${path}.managedIdentity`, identity, ['clientID']);
  }

  private needs(path: string, config: Json, fields: string[]): void {
    for (const field of fields.filter((name) => !config[name]))
      this.check.refuse('invalid-solver', `${path} has no ${field}`, 'set it');
  }

  private together(path: string, config: Json, fields: string[]): void {
    if (fields.some((field) => config[field])) this.needs(path, config, fields);
  }

  private atMostOne(path: string, config: Json, fields: string[]): string[] {
    const given = fields.filter((field) => config[field] != null);
    if (given.length > 1) this.check.refuse('invalid-solver', `${path} has ${given.join(' and ')}`, 'keep one');
    return given;
  }

  private exactlyOne(path: string, config: Json, fields: string[]): string | undefined {
    const given = this.atMostOne(path, config, fields);
    if (given.length === 0) this.check.refuse('invalid-solver', `${path} has none of ${fields.join(', ')}`, 'set one');
    return given.length === 1 ? given[0] : undefined;
  }
}

/** Whether the solver logs in to a cloud as the controller itself. */
function usesControllerIdentity(solver: Json): boolean {
  const { route53, cloudDNS, azureDNS } = record(solver.dns01);
  return Boolean(
    (route53 && !route53.secretAccessKeySecretRef && !route53.auth) ||
    (cloudDNS && !cloudDNS.serviceAccountSecretRef) ||
    (azureDNS && !azureDNS.clientSecretSecretRef),
  );
}

/** For an issuer that has a namespace. */
export function checkCredentials(
  check: ValueChecker,
  solvers: readonly Json[],
  controllerArgs: readonly unknown[],
): void {
  if (!solvers.some(usesControllerIdentity) || flagOf(controllerArgs, 'issuer-ambient-credentials') === 'true') return;
  check.warn(
    'issuer-without-credentials',
    'a DNS-01 solver has no credentials, and cert-manager lends its identity only to cluster-wide issuers',
    "give the solver a Secret, or leave out the issuer's namespace",
  );
}
