import { object } from '../checks/objects';

export const FIRST = { 'argocd.argoproj.io/sync-wave': '-1' };
export const LAST = { 'argocd.argoproj.io/sync-wave': '100' };
export const under = (prefix: string) => (values: Record<string, string>) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [prefix + key, value]));
export const alb = under('alb.ingress.kubernetes.io/');

/** A place is `host/path`, with `=` in front for an exact path and `~` for a pattern, and may end in ` service`. */
export function ingress(name: string, className: string, places: string | string[], annotations: object = {}) {
  const rules = [places].flat().map((place) => {
    const [, mark, host, path, backend = 'web'] = /^([=~]?)([^/]*)(\S*)(?: (\w+))?$/.exec(place)!;
    const pathType = { '=': 'Exact', '~': 'ImplementationSpecific' }[mark] ?? 'Prefix';
    return {
      host: host || undefined,
      http: { paths: [{ path, pathType, backend: { service: { name: backend, port: { number: 80 } } } }] },
    };
  });
  const metadata = { name, namespace: 'store', annotations: { ...LAST, ...annotations } };
  return object('networking.k8s.io/v1', 'Ingress', metadata, { spec: { ingressClassName: className, rules } });
}

export const ingressClass = (name: string, controller: string, parameters?: object) =>
  object('networking.k8s.io/v1', 'IngressClass', { name, annotations: FIRST }, { spec: { controller, parameters } });
