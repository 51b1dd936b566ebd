import { IN_PROJECT, MEMBER, SYNC } from '../argo-cd/shapes';
import { AcmeServer } from '../common/acme-server';
import { CONSTRUCT, LIST, listOf, madeBy, OBJECT, PLACEMENT, RESOURCES, Shape, struct } from '../common/prop-shape';
import type { AcmeIssuerProps } from './acme-issuer';
import { AcmeSolver } from './acme-solver';
import type { CaIssuerProps } from './ca-issuer';
import type { CertificateProps } from './certificate';
import {
  CertManagerArgoCdOptions,
  CertManagerBuiltInOptions,
  CertManagerHelmChartOptions,
  CertManagerInstall,
} from './install';
import type { ExistingIssuerProps, IssuerProps } from './issuer';
import type {
  CertManagerControllerOptions,
  CertManagerDeploymentOptions,
  CertManagerPodOptions,
  CertManagerStackProps,
  CertManagerWebhookOptions,
} from './props';
import type { WebhookCertificateProps } from './webhook-certificate';

const POD: Shape<CertManagerPodOptions> = { placement: PLACEMENT, resources: RESOURCES };
const DEPLOYMENT: Shape<CertManagerDeploymentOptions> = { ...POD, replicas: true, extraArgs: LIST };

export const STACK: Shape<CertManagerStackProps> = {
  install: madeBy(CertManagerInstall),
  namespace: true,
  version: true,
  imageRegistry: true,
  imagePullSecrets: LIST,
  placement: PLACEMENT,
  annotateNamespace: true,
  controller: struct<CertManagerControllerOptions>({
    ...DEPLOYMENT,
    serviceAccountAnnotations: OBJECT,
    podLabels: OBJECT,
  }),
  webhook: struct<CertManagerWebhookOptions>({ ...DEPLOYMENT, port: true, hostNetwork: true }),
  cainjector: struct(DEPLOYMENT),
  apiCheck: struct(POD),
  solver: struct(POD),
};

export const BUILT_IN: Shape<CertManagerBuiltInOptions> = { installCrds: true };
export const HELM_CHART: Shape<CertManagerHelmChartOptions> = {
  chart: true,
  repoUrl: true,
  values: OBJECT,
  valuesFiles: LIST,
};
export const THROUGH_ARGO_CD: Shape<CertManagerArgoCdOptions> = {
  ...MEMBER,
  ...IN_PROJECT,
  ...SYNC,
  name: true,
  repoUrl: true,
  values: OBJECT,
  valuesFrom: true,
};

export const EXISTING_ISSUER: Shape<ExistingIssuerProps> = { name: true, namespace: true, kind: true, group: true };
export const ISSUER: Shape<IssuerProps> = { certManager: CONSTRUCT, name: true, namespace: true };
export const CA_ISSUER: Shape<CaIssuerProps> = { ...ISSUER, certificate: CONSTRUCT, secretName: true };
export const ACME_ISSUER: Shape<AcmeIssuerProps> = {
  ...ISSUER,
  email: true,
  server: madeBy(AcmeServer),
  controller: OBJECT,
  className: true,
  solvers: listOf(madeBy(AcmeSolver)),
  accountKeySecretName: true,
};

export const CERTIFICATE: Shape<CertificateProps> = {
  issuer: true,
  secretName: true,
  name: true,
  namespace: true,
  dnsNames: LIST,
  ipAddresses: LIST,
  uris: LIST,
  emailAddresses: LIST,
  commonName: true,
  isCa: true,
  usages: LIST,
  duration: true,
  renewBefore: true,
  keyAlgorithm: true,
  keySize: true,
  reusePrivateKey: true,
  secretLabels: OBJECT,
  secretAnnotations: OBJECT,
};
export const WEBHOOK_CERTIFICATE: Shape<WebhookCertificateProps> = {
  certManager: CONSTRUCT,
  serviceName: true,
  namespace: true,
  secretName: true,
  issuer: true,
};
