import { argoCd } from './argo-cd';
import { argoRollouts } from './argo-rollouts';
import { calico } from './calico';
import { certManager } from './cert-manager';
import { cilium } from './cilium';
import { cloudnativePg } from './cloudnative-pg';
import { clusterApi } from './cluster-api';
import { contour } from './contour';
import { crossplane } from './crossplane';
import { crunchyPostgres } from './crunchy-postgres';
import { Ecosystem } from './ecosystem';
import { elastic } from './elastic';
import { externalSecrets } from './external-secrets';
import { flagger } from './flagger';
import { flux } from './flux';
import { gatekeeper } from './gatekeeper';
import { gateways } from './gateways';
import { gke } from './gke';
import { grafana } from './grafana';
import { hashicorp } from './hashicorp';
import { k3s } from './k3s';
import { karpenter } from './karpenter';
import { keda } from './keda';
import { knative } from './knative';
import { kro } from './kro';
import { kruise } from './kruise';
import { kubevirt } from './kubevirt';
import { kyverno } from './kyverno';
import { mariadb } from './mariadb';
import { meshes } from './meshes';
import { metallb } from './metallb';
import { minio } from './minio';
import { mongodb } from './mongodb';
import { olm } from './olm';
import { openshift } from './openshift';
import { opentelemetry } from './opentelemetry';
import { otherCharts } from './other-charts';
import { percona } from './percona';
import { prometheus } from './prometheus';
import { rabbitmq } from './rabbitmq';
import { rook } from './rook';
import { secretTools } from './secret-tools';
import { strimzi } from './strimzi';
import { traefik } from './traefik';
import { zalandoPostgres } from './zalando-postgres';

export const ECOSYSTEMS: readonly Ecosystem[] = [
  argoCd,
  argoRollouts,
  calico,
  certManager,
  cilium,
  cloudnativePg,
  clusterApi,
  contour,
  crossplane,
  crunchyPostgres,
  elastic,
  externalSecrets,
  flagger,
  flux,
  gatekeeper,
  gateways,
  gke,
  grafana,
  hashicorp,
  k3s,
  karpenter,
  keda,
  knative,
  kro,
  kruise,
  kubevirt,
  kyverno,
  mariadb,
  meshes,
  metallb,
  minio,
  mongodb,
  olm,
  openshift,
  opentelemetry,
  otherCharts,
  percona,
  prometheus,
  rabbitmq,
  rook,
  secretTools,
  strimzi,
  traefik,
  zalandoPostgres,
];
