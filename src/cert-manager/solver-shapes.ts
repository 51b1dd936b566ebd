import { LIST, OBJECT, Shape, struct } from '../common/prop-shape';
import type {
  AcmeSolverOptions,
  AzureDnsSolverOptions,
  CloudDnsSolverOptions,
  CloudflareSolverOptions,
  Http01SolverOptions,
  Route53SolverOptions,
} from './acme-solver';

const SELECTOR: Shape<AcmeSolverOptions> = { dnsZones: LIST, dnsNames: LIST };

export const DNS01 = struct(SELECTOR);
export const HTTP01 = struct<Http01SolverOptions>({ ...SELECTOR, controller: OBJECT, className: true, nodePort: true });
export const CLOUDFLARE = struct<CloudflareSolverOptions>({ ...SELECTOR, apiToken: true });
export const ROUTE53 = struct<Route53SolverOptions>({
  ...SELECTOR,
  region: true,
  hostedZoneId: true,
  role: true,
  accessKeyId: true,
  secretAccessKey: true,
});
export const CLOUD_DNS = struct<CloudDnsSolverOptions>({
  ...SELECTOR,
  project: true,
  hostedZoneName: true,
  serviceAccountKey: true,
});
export const AZURE_DNS = struct<AzureDnsSolverOptions>({
  ...SELECTOR,
  subscriptionId: true,
  resourceGroupName: true,
  hostedZoneName: true,
  clientId: true,
  clientSecret: true,
  tenantId: true,
  environment: true,
});
