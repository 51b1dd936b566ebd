import { ApiObject, Chart } from 'cdk8s';
import { AcmeServer, AcmeServerOptions, WaveChart } from 'cdk8s-waves';
import { eventually, kubectl, listObjects, Pebble, request, synth, waitHealthy } from '../harness';

export const TRAEFIK_PODS = 'app.kubernetes.io/name=traefik';

export function serverOf(pebble: Pebble, options: AcmeServerOptions = {}): AcmeServer {
  return AcmeServer.custom(pebble.directoryUrl, { caBundle: pebble.serverCa, ...options });
}

/** Bundles of a chart whose objects default to the backend's namespace. */
export function bundles(id: string, build: (chart: WaveChart) => void): string {
  return synth((app) => build(new WaveChart(app, id, { namespace: 'default' })));
}

/** A namespace in which the API server refuses any pod below the restricted level. */
export function restrictedNamespace(name: string) {
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  };
}

export function addRestrictedNamespace(chart: Chart, name: string): void {
  new ApiObject(chart, `namespace-${name}`, restrictedNamespace(name));
}

/** An Ingress as other people's software writes it, from `<name>.example.com` to the backend `shop`. */
export function plainIngress(name: string, ingressClassName?: string, annotations: Record<string, string> = {}) {
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'shop', port: { number: 80 } } } }];
  const spec = { ingressClassName, rules: [{ host: `${name}.example.com`, http: { paths } }] };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name, namespace: 'default', annotations },
    spec,
  };
}

/**
 * Waits for the backend's page, with a chain that leads to `ca` if one is given, and returns the certificate's serial.
 */
export function served(host: string, address: string, ca?: string): Promise<string> {
  return eventually(
    async () => {
      const reply = await request(`https://${host}/cart`, { address, ca });
      expect(reply.status).toBe(200);
      expect(JSON.parse(reply.body)).toMatchObject({ backend: 'shop', path: '/cart' });
      return reply.certificate!.serialNumber;
    },
    { seconds: 90 },
  );
}

export async function expectRedirect(host: string, address: string): Promise<void> {
  const { status, headers } = await request(`http://${host}/cart?item=1`, { address });
  expect([status, headers.location]).toEqual([301, `https://${host}/cart?item=1`]);
}

export function podOf(namespace: string): any {
  const pods = listObjects('pods', namespace, TRAEFIK_PODS);
  expect(pods).toHaveLength(1);
  return pods[0];
}

/** Deletes Traefik's pod, waits until its successor is Ready, and returns that. */
export async function replacePod(namespace: string): Promise<any> {
  const { name } = podOf(namespace).metadata;
  kubectl(['delete', 'pod', name, `--namespace=${namespace}`]);
  return waitHealthy('pod', await eventually(() => podOf(namespace).metadata.name), namespace);
}

export function logOf(namespace: string): string {
  return kubectl(['logs', `--namespace=${namespace}`, `--selector=${TRAEFIK_PODS}`, '--tail=-1']);
}

export function expectNoDenial(namespace: string): void {
  const log = logOf(namespace);
  expect(log).toContain('Starting provider');
  expect(log).not.toMatch(/forbidden|unauthorized|failed to (list|watch)/i);
}
