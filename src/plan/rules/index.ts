import { ObjectIndex } from '../../manifest/object-index';
import { Edge, Rule } from '../edge';
import { apiServiceOrder } from './api-services';
import { argoCdBeforeApplication } from './argo-cd';
import { certificateMakerFirst, jobBeforeItsCleaner, jobBeforeItsWaiters } from './awaited-jobs';
import { targetBeforeAutoscaler } from './autoscalers';
import {
  certificateBeforeInjection,
  certificateBeforePod,
  issuerBeforeCertificate,
  secretBeforeIssuer,
} from './certificates';
import { crdBeforeUsers } from './crds';
import { ECOSYSTEM_RULES } from './ecosystems';
import { makerBeforeSecretUser } from './generated-secrets';
import { helmHookOrder } from './helm-hooks';
import { addressPoolBeforeLoadBalancer, networkBeforePods, provisionerBeforeClaim } from './infrastructure';
import { controllerBeforeChallenge, controllerBeforeIngress, gatewayBeforeRoute } from './ingress';
import { namespaceBeforeContents } from './namespaces';
import { operatorBeforeResources } from './operators';
import { needsBeforePod, roleBeforeBinding } from './pod-needs';
import { providerBeforeKind } from './provided-kinds';
import { calleeBeforeCaller, serviceBeforeWorkload } from './services';
import { claimWithFirstPod, storageBeforeClaim } from './storage';
import { webhookBeforeIntercepted } from './webhooks';

const RULES: readonly Rule[] = [
  namespaceBeforeContents,
  crdBeforeUsers,
  providerBeforeKind,
  ...ECOSYSTEM_RULES,
  needsBeforePod,
  roleBeforeBinding,
  makerBeforeSecretUser,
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
  targetBeforeAutoscaler,
  controllerBeforeIngress,
  controllerBeforeChallenge,
  gatewayBeforeRoute,
  argoCdBeforeApplication,
  helmHookOrder,
  jobBeforeItsWaiters,
  jobBeforeItsCleaner,
  certificateMakerFirst,
];

/** @param declared what the user has stated, which webhooks respect like any other need */
export function inferEdges(objects: ObjectIndex, declared: readonly Edge[] = []): Edge[] {
  const edges = declared.concat(...RULES.map((rule) => rule(objects)));
  return edges.concat(webhookBeforeIntercepted(objects, edges));
}
