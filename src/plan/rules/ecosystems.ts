import { Rule } from '../edge';
import { injectorBeforePod, parameterBeforePolicy } from './admission';
import { nodesBeforePods } from './infrastructure';
import { makerBeforeNamespaceContents } from './namespaces';
import { attachmentsBeforePod, permissionsBeforePod } from './pod-needs';
import { monitoringBeforeRelease, needsBeforeRelease, secretBeforeRelease } from './releases';
import { mentionedBeforeResource, needsBeforeResource } from './resource-needs';
import { installerBeforeKind, possibleInstallerBeforeKind } from './run-time-kinds';

/** The rules about what other programs do with an install's objects. */
export const ECOSYSTEM_RULES: readonly Rule[] = [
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
  nodesBeforePods,
  injectorBeforePod,
  parameterBeforePolicy,
];
