import { PropNames } from '../chart/prop-names';
import { PropChecker } from '../common/prop-checker';
import { isRecord } from '../manifest/json';
import { ConfigurableIngressProps, IngressBackendOptions, IngressPath } from './props';

const BACKEND: PropNames<IngressBackendOptions> = {
  service: true,
  serviceName: true,
  servicePort: true,
  servicePortName: true,
};

const PATH: PropNames<IngressPath> = { ...BACKEND, path: true, pathType: true, host: true };

const INGRESS: PropNames<ConfigurableIngressProps> = {
  ...BACKEND,
  name: true,
  namespace: true,
  host: true,
  hosts: true,
  path: true,
  paths: true,
  controller: true,
  className: true,
  dialect: true,
  tls: true,
  httpsRedirect: true,
  maxBodySize: true,
  timeout: true,
  backendProtocol: true,
  stripPrefix: true,
  stickySessions: true,
  allowedCidrs: true,
  basicAuthSecretName: true,
  annotations: true,
  additionalAnnotations: true,
  labels: true,
  servicesAnnotatedElsewhere: true,
};

/** Reports the props that would be ignored. */
export function checkKnownProps(check: PropChecker, props: ConfigurableIngressProps): void {
  check.known('', props, INGRESS);
  (Array.isArray(props.paths) ? props.paths : []).forEach((entry: unknown, index) => {
    if (!isRecord(entry)) return;
    // A guard on one path is no slip of the pen, but a mere warning would leave that path open.
    const misplaced = (['allowedCidrs', 'basicAuthSecretName'] as const).filter((key) => entry[key] !== undefined);
    for (const key of misplaced) {
      check.refuse(
        'unknown-prop',
        `paths[${index}].${key} is not a prop, so the path would be open to all`,
        `give the path an Ingress of its own, with ${key}`,
      );
    }
    check.known<Partial<IngressPath>>(
      `paths[${index}]`,
      Object.fromEntries(Object.entries(entry).filter(([key]) => !misplaced.some((each) => each === key))),
      PATH,
    );
  });
}
