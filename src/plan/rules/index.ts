import { concatenated } from '../../manifest/json';
import { ObjectIndex } from '../../model/object-index';
import { Edge, Rule } from '../edge';
import { injectorBeforePod, parameterBeforePolicy } from './admission';
import { apiServiceOrder, metricsBeforeAutoscaler } from './api-services';
import { argoCdBeforeApplication, projectBeforeApplication, secretBeforeApplication } from './argo-cd';
import { targetBeforeAutoscaler } from './autoscalers';
import { jobBeforeItsCleaner, jobBeforeItsWaiters } from './awaited-jobs';
import {
  certificateBeforeInjection,
  certificateBeforePod,
  issuerBeforeCertificate,
  secretBeforeIssuer,
} from './certificates';
import { makerBeforeUser } from './connect';
import { copyWithOriginal } from './copies';
import { crdBeforeUsers } from './crds';
import { makerBeforeSecretUser } from './generated-secrets';
import { helmHookOrder } from './helm-hooks';
import {
  addressPoolBeforeLoadBalancer,
  networkBeforePods,
  nodesBeforePods,
  provisionerBeforeClaim,
} from './infrastructure';
import {
  backendBeforeRoute,
  classBeforeGateway,
  controllerBeforeChallenge,
  controllerBeforeIngress,
  gatewayBeforeRoute,
} from './ingress';
import { makerBeforeNamespaceContents, namespaceBeforeContents } from './namespaces';
import { operatorBeforeResources } from './operators';
import { nearbyStoresBeforeJob } from './hook-stores';
import { attachmentsBeforePod, needsBeforePod, permissionsBeforePod, roleBeforeBinding } from './pod-needs';
import { policyWithTarget } from './policies';
import { monitoringBeforeRelease, needsBeforeRelease, secretBeforeRelease } from './releases';
import { mentionedBeforeResource, namedBeforeTraefikRoute, needsBeforeResource } from './resource-needs';
import { installerBeforeKind, possibleInstallerBeforeKind, providerBeforeKind } from './run-time-kinds';
import { calleeBeforeCaller, serviceBeforeWorkload } from './services';
import { claimWithFirstPod, storageBeforeClaim } from './storage';
import { webhookBeforeIntercepted } from './webhooks';

const RULES: readonly Rule[] = [
  namespaceBeforeContents,
  crdBeforeUsers,
  copyWithOriginal,
  providerBeforeKind,
  makerBeforeNamespaceContents,
  permissionsBeforePod,
  attachmentsBeforePod,
  installerBeforeKind,
  possibleInstallerBeforeKind,
  needsBeforeRelease,
  monitoringBeforeRelease,
  secretBeforeRelease,
  needsBeforeResource,
  mentionedBeforeResource,
  namedBeforeTraefikRoute,
  nodesBeforePods,
  injectorBeforePod,
  parameterBeforePolicy,
  needsBeforePod,
  roleBeforeBinding,
  makerBeforeSecretUser,
  makerBeforeUser,
  claimWithFirstPod,
  storageBeforeClaim,
  provisionerBeforeClaim,
  addressPoolBeforeLoadBalancer,
  networkBeforePods,
  serviceBeforeWorkload,
  calleeBeforeCaller,
  operatorBeforeResources,
  issuerBeforeCertificate,
  secretBeforeIssuer,
  certificateBeforePod,
  certificateBeforeInjection,
  apiServiceOrder,
  metricsBeforeAutoscaler,
  targetBeforeAutoscaler,
  controllerBeforeIngress,
  backendBeforeRoute,
  controllerBeforeChallenge,
  classBeforeGateway,
  gatewayBeforeRoute,
  policyWithTarget,
  argoCdBeforeApplication,
  projectBeforeApplication,
  secretBeforeApplication,
  helmHookOrder,
  nearbyStoresBeforeJob,
  jobBeforeItsWaiters,
  jobBeforeItsCleaner,
];

/** @param declared what the user has stated, which webhooks respect like any other need */
export function inferEdges(objects: ObjectIndex, declared: readonly Edge[]): Edge[] {
  const edges = concatenated(RULES.map((rule) => rule(objects)));
  return edges.concat(webhookBeforeIntercepted(objects, [declared, edges]));
}
