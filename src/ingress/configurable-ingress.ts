import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { checkedProps } from '../chart/checked-props';
import { useChartOf } from '../common/emit';
import { mayUseHttp01 } from '../common/issuer';
import { PropChecker } from '../common/prop-checker';
import { list, record } from '../manifest/json';
import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME, Syntax } from '../manifest/syntax';
import { mergeAnnotations, userAnnotations } from './annotations';
import { IIngressController, resolverOf } from './controller';
import { IIngressDialect, IngressRequest } from './dialect';
import { checkClaims, featuresOf } from './features';
import { checkGuardClass } from './guard-class';
import { IngressDialect } from './ingress-dialect';
import { emitIngress } from './ingress-object';
import { ConfigurableIngressProps } from './props';
import { givenServices, hostsOf, rulesOf } from './rules';
import { annotateServices } from './services';
import { isGuard } from './steps';
import { IngressTls } from './tls';
import { namespaceOrDefault } from '../manifest/resource';

/** Leaves room for the suffixes of the objects that go with an Ingress. */
const INGRESS_NAME: Syntax = {
  expected: DNS_SUBDOMAIN.expected.replace('253', '220'),
  accepts: (value) => DNS_SUBDOMAIN.accepts(value) && value.length <= 220,
};

/** The dialects whose annotations only one controller reads. */
const OF_ONE_CONTROLLER = new Set(['traefik', 'nginx', 'aws-alb']);

/** An Ingress whose class, certificate and features are stated once, for whichever controller serves it. */
export class ConfigurableIngress extends Construct {
  /** The name of the Ingress, or of the first HTTPRoute. */
  public readonly name: string;
  /** Every host that is served. */
  public readonly hosts: string[];
  /** The Secret with the certificate, if there is one. Another Ingress for the same hosts can share it. */
  public readonly tlsSecretName?: string;
  /**
   * What the dialect needs on each backend Service, by the Service's name. The Services in this chart get it without
   * your help.
   */
  public readonly serviceAnnotations: Record<string, Record<string, string>>;

  public constructor(scope: Construct, id: string, props: ConfigurableIngressProps) {
    super(scope, id);
    const check = new PropChecker(this);
    checkLostGuards(check, props);
    props = checkedProps(this, 'ConfigurableIngressProps', props);
    const services = givenServices(props);
    const resolver = resolverOf(props.controller);
    const tls = props.tls ?? (resolver ? IngressTls.fromResolver(resolver) : IngressTls.none());
    const dialect = props.dialect ?? props.controller?.dialect ?? IngressDialect.generic();
    const request = requestOf(this, props, tls, [...services.values()]);

    // Copied first, so that a dialect cannot remove a feature that it must then claim.
    const asked = [...request.features];
    const translation = dialect.translate(request, this);
    checkClaims(check, dialect.name, asked, translation);
    if (!translation.replacesIngress) {
      const annotations = mergeAnnotations(check, request, translation);
      this.node.defaultChild = emitIngress(this, 'ingress', {
        ...request,
        annotations,
        rules: translation.rules ?? request.rules,
      });
      checkWhoServes(check, props, tls);
      checkWhoReads(this, props, dialect, request);
    }

    this.name = request.name;
    this.hosts = hostsOf(request.rules);
    this.tlsSecretName = request.tlsSecretName;
    this.serviceAnnotations = translation.serviceAnnotations ?? {};
    const { namespace } = request;
    annotateServices(this, {
      namespace,
      annotations: this.serviceAnnotations,
      given: services,
      annotatedElsewhere: props.servicesAnnotatedElsewhere ?? false,
    });

    const source = tls._source;
    if (source.type === 'issuer' && this.tlsSecretName !== undefined && this.hosts.length > 0) {
      source.issuer?.requestCertificate(
        { secretName: this.tlsSecretName, dnsNames: this.hosts, namespace },
        this,
        'certificate',
      );
      // The issuer may know only a class name, or be defined elsewhere.
      if (mayUseHttp01(source.issuer)) props.controller?.allowHttp01Challenges?.();
    }
    const signer = source.type === 'issuer' ? source.issuer : source.type === 'resolver' ? source.resolver : undefined;
    for (const used of [props.controller, signer, ...services.values()]) useChartOf(this, used);
  }

  /** For patches: the Ingress, or the first of the routes that replace it. */
  public get apiObject(): ApiObject {
    return ApiObject.of(this.node.defaultChild ?? this.node.children.find(ApiObject.isApiObject) ?? this);
  }
}

/** Anywhere else, a prop in the wrong place is a warning. A guard that is ignored would let everyone in. */
function checkLostGuards(check: PropChecker, given: unknown): void {
  const props = record(given);
  for (const key of ['allowedCidrs', 'basicAuthSecretName', 'middlewares', 'entryPoints']) {
    list(props.paths).forEach((entry, index) => {
      if (record(entry)[key] === undefined) return;
      check.refuse(
        'unknown-prop',
        `paths[${index}].${key} is not a prop, so the path would be open to all`,
        `give the path an Ingress of its own, with ${key}`,
      );
    });
  }
}

function requestOf(
  ingress: Construct,
  props: ConfigurableIngressProps,
  tls: IngressTls,
  services: ApiObject[],
): IngressRequest {
  const check = new PropChecker(ingress);
  const name = props.name ?? ingress.node.id.toLowerCase();
  const namespace = props.namespace ?? services[0]?.metadata.namespace ?? Chart.of(ingress).namespace;
  const className = props.className ?? props.controller?.className;
  const labels = props.labels ?? {};
  check.name(props.name === undefined ? 'name, which defaults to the id,' : 'name', name, INGRESS_NAME);
  check.name('namespace', props.namespace, DNS_LABEL);
  check.name('className', className);
  for (const [key, value] of Object.entries(labels)) {
    check.name("a label's key", key, QUALIFIED_NAME);
    check.name(`label ${key}`, value, LABEL_VALUE);
  }
  for (const { name: service, metadata } of services) {
    if (namespaceOrDefault(metadata.namespace) === namespaceOrDefault(namespace)) continue;
    const [its, ours] = [metadata.namespace, namespace].map((each) =>
      each === undefined ? 'no namespace' : `namespace ${each}`,
    );
    check.refuse(
      'invalid-backend',
      `Service ${service} is in ${its}, and the Ingress in ${ours}`,
      'put both in the same namespace',
    );
  }
  const rules = rulesOf(check, props);
  const annotations = userAnnotations(check, props, className);
  const useDefaults = props.annotations === undefined;
  return {
    name,
    namespace,
    className,
    labels,
    annotations,
    useDefaults,
    rules,
    ...featuresOf(check, props, tls, name, rules),
  };
}

/**
 * The dialect and the resolver are the controller's, so an Ingress that goes to another would lose its guards or its
 * certificate.
 */
function checkWhoServes(
  check: PropChecker,
  { controller, className }: ConfigurableIngressProps,
  { _source: source }: IngressTls,
): void {
  if (!controller) return;
  const served = [controller.className, ...(controller.classAliases ?? [])];
  if (className !== undefined && !served.includes(className)) {
    check.refuse(
      'class-not-served',
      `className is ${JSON.stringify(className)}, but controller serves only ${served.join(', ')}`,
      "remove className or controller, or add the class to the controller's classAliases",
    );
  }
  const owner =
    source.type === 'resolver' ? (source.resolver as Partial<IIngressController> | undefined)?.className : undefined;
  if (owner !== undefined && owner !== controller.className) {
    check.refuse(
      'foreign-resolver',
      `tls comes from the resolver of the class ${owner}, which cannot certify a route of ${controller.className}`,
      'make that Traefik the controller, or use IngressTls.fromIssuer',
    );
  }
}

/** A controller ignores another's annotations in silence, and an ignored allow-list lets everyone in. */
function checkWhoReads(
  scope: Construct,
  { controller }: ConfigurableIngressProps,
  dialect: IIngressDialect,
  request: IngressRequest,
): void {
  const spoken = controller?.dialect?.name;
  if (spoken !== undefined) {
    if (spoken !== dialect.name && OF_ONE_CONTROLLER.has(spoken) && OF_ONE_CONTROLLER.has(dialect.name)) {
      new PropChecker(scope).refuse(
        'wrong-dialect',
        `dialect is ${dialect.name}, but controller reads only ${spoken}`,
        'remove dialect, or name the class in className instead of controller',
      );
    }
    return;
  }
  if (OF_ONE_CONTROLLER.has(dialect.name) && request.middlewares?.some(isGuard))
    checkGuardClass(scope, dialect.name, request);
}
