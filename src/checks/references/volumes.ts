import { about, Finding, warningAt } from '../../findings/finding';
import { list } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { Workload, workloads } from '../../model/workloads';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { isLiteral } from './judged';

function ofWorkload({ resource, pod, containers, life }: Workload): Finding[] {
  // A pod that runs once may be there only to make its claim bind.
  if (resource.external || life !== 'service' || !(pod.volumes ?? resource.body.spec?.volumeClaimTemplates)) return [];
  const claims = [
    ...list(pod.volumes).flatMap((volume) => (volume?.persistentVolumeClaim ? volume.name : [])),
    ...list(resource.body.spec?.volumeClaimTemplates).map((template) => template?.metadata?.name),
  ];
  const mounts = containers.flatMap(({ volumeMounts, volumeDevices }) => [
    ...list(volumeMounts),
    ...list(volumeDevices),
  ]);
  const mounted = new Set(mounts.map((mount) => mount?.name));
  // With no mount at all, a patch or a webhook adds them.
  return (mounted.size > 0 ? claims : [])
    .filter((name) => isLiteral(name) && !mounted.has(name))
    .map((name) => {
      const cause = `no container of ${labelOf(resource)} mounts the claim of its volume ${show(name)}, so nothing is kept there`;
      return about(warningAt(resource, 'unmounted-claim', cause, 'mount it, or remove the volume'), name);
    });
}

export const unmountedClaims: Check = ({ objects }) => objects.view(workloads).flatMap(ofWorkload);
