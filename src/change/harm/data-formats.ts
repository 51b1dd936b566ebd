import { errorAt } from '../../findings/finding';
import { list, text, Untyped } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { Workload, workloadOf } from '../../model/workloads';
import { HarmRule } from '../change';

/** The images that run PostgreSQL on the data as they find it, with the major version that their tag starts with. */
const POSTGRES = /(?:^|\/)(?:postgres(?:ql)?:|postgis:|pgvector:pg)(\d+)/;
const DATA_FOLDER = /^\/(var\/lib\/postgresql|bitnami(\/postgresql)?)(\/|$)/;

function majorOf({ image }: Untyped): string | undefined {
  return POSTGRES.exec(text(image))?.[1];
}

/** Where a container keeps PostgreSQL's files, if they outlive the pod. */
function storeOf({ resource, pod }: Workload, { env, volumeMounts }: Untyped): string | undefined {
  const folder = text(list(env).find((variable) => variable?.name === 'PGDATA')?.value);
  const stores = list(volumeMounts).flatMap((mount) => {
    const path = text(mount?.mountPath);
    if (!path || !(folder ? folder.startsWith(path) : DATA_FOLDER.test(path))) return [];
    const volume = list(pod.volumes).find((each) => each?.name === mount.name);
    const isTemplate = list(resource.body.spec?.volumeClaimTemplates).some(
      (each) => each?.metadata?.name === mount.name,
    );
    const source = isTemplate ? mount.name : (volume?.persistentVolumeClaim ?? volume?.hostPath ?? volume?.nfs);
    return source ? [[source, path, mount.subPath, folder]] : [];
  });
  return stores.length > 0 ? JSON.stringify(stores) : undefined;
}

/** PostgreSQL does not start on the files of another major version. */
export const changedDataFormats: HarmRule = ({ before, after, updates }) =>
  [...updates.values()].flatMap((update) => {
    const [old, now] = [workloadOf(before, update.before), workloadOf(after, update.after)];
    if (!old || now?.life !== 'service') return [];
    // An init container that names such a tool is there to convert the files.
    if (/upgrade/i.test(JSON.stringify(list(now.pod.initContainers)))) return [];
    return list(now.pod.containers).flatMap((container) => {
      const earlier = old.containers.find(({ name }) => name === container?.name);
      const [from, to] = earlier ? [majorOf(earlier), majorOf(container)] : [];
      const store = from && to && from !== to && storeOf(now, container);
      if (!store || store !== storeOf(old, earlier)) return [];
      const cause = `${labelOf(now.resource)} goes from PostgreSQL ${from} to ${to} on the same volume, and the new version cannot read the old one's files`;
      const fix = 'keep the major version, or move the data first with pg_upgrade or a dump';
      return errorAt(now.resource, 'data-format-changes', cause, fix);
    });
  });
