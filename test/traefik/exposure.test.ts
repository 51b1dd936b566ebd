import { JsonPatch } from 'cdk8s';
import {
  ConfigurableIngress,
  IngressTls,
  Traefik,
  TraefikLoadBalancer,
  TraefikProps,
  TraefikProtocol,
  TraefikServiceType,
} from 'cdk8s-waves';
import { failureOf, only } from '../support/charts';
import { errorsOf, containerOf, flagsOf, plain, portsOf, synthesise, validate, warnings } from './support';

const { HTTP, TCP, UDP } = TraefikProtocol;
const AWS = 'service.beta.kubernetes.io/aws-load-balancer-';

describe('entry points', () => {
  const entryPoints = {
    websecure: { port: 4443, nodePort: 30443 },
    internal: { port: 443, service: 'lan' },
    ssh: { protocol: TCP, port: 22 },
    dns: { protocol: UDP, port: 53 },
  };
  const manifests = plain({ entryPoints, services: { lan: {} }, trustedProxyCidrs: ['10.0.0.0/8'] });
  const flags = flagsOf(manifests);

  test('each gets a port of its own in the pod, and none needs privilege', () => {
    expect(portsOf(manifests)).toEqual({
      web: 8000,
      websecure: 8443,
      internal: 9443,
      ssh: 8022,
      dns: 8053,
      traefik: 8080,
    });
    expect(flags).toMatchObject({ 'entrypoints.dns.address': ':8053/udp', 'entrypoints.internal.http.tls': 'true' });
  });

  test('a private one is off the public Service, takes no route unasked, and trusts none of its proxies', () => {
    const names = (service: string) => only(manifests, 'Service', service).spec.ports.map(({ name }: any) => name);

    expect([names('traefik'), names('traefik-lan')]).toEqual([['web', 'websecure', 'dns', 'ssh'], ['internal']]);
    expect(only(manifests, 'Service', 'traefik-lan').spec.type).toBe('ClusterIP');
    expect(Object.keys(flags).filter((flag) => /internal\.(asdefault|.*trustedips)/.test(flag))).toEqual([]);
  });

  test("the redirect goes to websecure's port on the Service", () => {
    expect(flags['entrypoints.web.http.redirections.entrypoint.to']).toBe(':4443');
    expect(only(manifests, 'Service', 'traefik').spec.ports[1]).toMatchObject({ port: 4443, nodePort: 30443 });
  });

  test("ports, probes and the Gateway's listeners follow extraArgs", () => {
    const extraArgs = ['--entryPoints.web.address=:7000', '--entrypoints.traefik.address=0.0.0.0:7080/tcp'];
    const moved = plain({ extraArgs, gateway: {}, httpsRedirect: false });
    const probeWith = (...args: string[]) => containerOf(plain({ extraArgs: args })).readinessProbe.httpGet;

    expect(portsOf(moved)).toEqual({ web: 7000, websecure: 8443, traefik: 7080 });
    expect(only(moved, 'Gateway').spec.listeners[0].port).toBe(7000);
    expect(probeWith('--ping.entryPoint=websecure')).toMatchObject({ port: 'websecure', scheme: 'HTTPS' });
    expect(probeWith('--ping.entrypoint=health', '--entrypoints.health.address=:8082').port).toBe(8082);
  });

  test('a free port is not one that extraArgs listen on', () => {
    const extraArgs = ['--entrypoints.git.address=:8022'];

    expect(portsOf(plain({ extraArgs, entryPoints: { ssh: { protocol: TCP, port: 22 } } })).ssh).toBe(9022);
  });

  test('an NLB is told when one port takes TCP and UDP', () => {
    const listenerWith = (http3: boolean) => {
      const props = { loadBalancer: TraefikLoadBalancer.awsNlb(), entryPoints: { websecure: { http3 } } };
      return only(plain(props), 'Service').metadata.annotations[`${AWS}enable-tcp-udp-listener`];
    };

    expect([listenerWith(true), listenerWith(false)]).toEqual(['true', undefined]);
  });

  test('an Ingress cannot be served on one that only redirects', () => {
    const failure = failureOf(() =>
      validate((chart) => {
        const old = { protocol: HTTP, port: 81, redirectTo: 'websecure' };
        const controller = new Traefik(chart, 'traefik', { installCrds: false, entryPoints: { old } });
        new ConfigurableIngress(chart, 'shop', { controller, serviceName: 'a', servicePort: 80, entryPoints: ['old'] });
      }),
    );

    expect(failure).toContain('old only redirects');
  });

  test('a host port leaves no room for a spare pod', () => {
    const { strategy } = only(
      plain({ serviceType: TraefikServiceType.CLUSTER_IP, entryPoints: { web: { hostPort: 80 } } }),
      'Deployment',
    ).spec;

    expect(strategy.rollingUpdate).toEqual({ maxSurge: 0, maxUnavailable: 1 });
  });
});

describe("the client's address", () => {
  const trustedProxyCidrs = ['10.0.0.0/22'];
  const local = { preserveClientAddress: true };
  const ipTargets = { [`${AWS}nlb-target-type`]: 'ip' };
  const preserving = (value: boolean) => ({
    [`${AWS}target-group-attributes`]: `a=b, preserve_client_ip.enabled=${value}`,
  });

  test.each<[string, boolean, TraefikProps]>([
    ['the defaults', false, {}],
    ['local traffic', true, local],
    ['MetalLB', true, { loadBalancer: TraefikLoadBalancer.metalLb() }],
    [
      'MetalLB and no local traffic',
      false,
      { loadBalancer: TraefikLoadBalancer.metalLb(), preserveClientAddress: false },
    ],
    ['NLB IP targets', false, { ...local, serviceAnnotations: ipTargets }],
    ['NLB IP targets in the old spelling', false, { ...local, serviceAnnotations: { [`${AWS}type`]: 'nlb-ip' } }],
    ['NLB IP targets that preserve it', true, { serviceAnnotations: { ...ipTargets, ...preserving(true) } }],
    ['NLB node targets that do not', false, { ...local, serviceAnnotations: preserving(false) }],
    ["Hetzner's proxy", false, { ...local, serviceAnnotations: { 'load-balancer.hetzner.cloud/location': 'fsn1' } }],
    [
      'the PROXY protocol',
      true,
      { trustedProxyCidrs, loadBalancer: TraefikLoadBalancer.awsNlb({ proxyProtocol: true }) },
    ],
    [
      'that protocol from anyone',
      false,
      { trustedProxyCidrs: ['0.0.0.0/0'], loadBalancer: TraefikLoadBalancer.awsNlb({ proxyProtocol: true }) },
    ],
    ['a proxy that may not speak it', false, { ...local, trustedProxyCidrs }],
    [
      'host ports',
      true,
      {
        serviceType: TraefikServiceType.CLUSTER_IP,
        entryPoints: { web: { hostPort: 80 }, websecure: { hostPort: 443 } },
      },
    ],
  ])('with %s, an allow-list sees it: %s', (_, sees, props) => {
    const found = errorsOf((chart) => {
      const controller = new Traefik(chart, 'traefik', props);
      const backend = { namespace: 'default', host: 'shop.example.com', serviceName: 'shop', servicePort: 80 };
      const tls = IngressTls.fromSecret('tls');
      new ConfigurableIngress(chart, 'shop', { ...backend, controller, tls, allowedCidrs: ['192.0.2.0/24'] });
    });

    expect(found).toEqual(sees ? [] : ['client-address-not-preserved']);
  });

  test.each(['gcp', 'azure', 'metalLb'] as const)(
    'behind %s, only a Service with an allow-list keeps traffic local',
    (cloud) => {
      const objects = synthesise((chart) => {
        const loadBalancer = TraefikLoadBalancer[cloud]();
        const controller = new Traefik(chart, 'traefik', {
          loadBalancer,
          entryPoints: { lan: { port: 443, service: 'lan' } },
          services: { lan: { loadBalancer } },
        });
        const backend = { namespace: 'default', host: 'shop.example.com', serviceName: 'shop', servicePort: 80 };
        const tls = IngressTls.fromSecret('tls');
        new ConfigurableIngress(chart, 'shop', { ...backend, controller, tls, allowedCidrs: ['192.0.2.0/24'] });
      });

      expect(only(objects, 'Service', 'traefik').spec.externalTrafficPolicy).toBe('Local');
      expect(only(objects, 'Service', 'traefik-lan').spec).not.toHaveProperty('externalTrafficPolicy');
    },
  );

  test.each([
    [`${AWS}proxy-protocol`, '*'],
    [`${AWS}target-group-attributes`, 'proxy_protocol_v2.enabled=true'],
    ['service.beta.kubernetes.io/do-loadbalancer-enable-proxy-protocol', 'true'],
    ['service.beta.kubernetes.io/scw-loadbalancer-proxy-protocol-v2', '*'],
    ['load-balancer.hetzner.cloud/uses-proxyprotocol', 'true'],
  ])('%s is refused until Traefik expects the header', (key, value) => {
    const serviceAnnotations = { [key]: value };

    expect(failureOf(() => plain({ serviceAnnotations }))).toContain(`proxy-protocol-untrusted: ${key}`);
    expect(flagsOf(plain({ serviceAnnotations, trustedProxyCidrs }))).toHaveProperty([
      'entrypoints.web.proxyprotocol.trustedips',
    ]);
  });

  test('an annotation that is off, or a flag from a patch, is no fault', () => {
    const patched = synthesise((chart) => {
      const { deployment } = new Traefik(chart, 'traefik', { serviceAnnotations: { [`${AWS}proxy-protocol`]: '*' } });
      const flag = '--entryPoints.websecure.proxyProtocol.trustedIPs=10.0.0.0/8';
      deployment.addJsonPatch(JsonPatch.add('/spec/template/spec/containers/0/args/-', flag));
    });

    expect(only(patched, 'Service')).toBeDefined();
    expect(warnings({ serviceAnnotations: { 'load-balancer.hetzner.cloud/uses-proxyprotocol': 'false' } })).toEqual([]);
  });
});
