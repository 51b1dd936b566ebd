import { errorAt, warningAt } from '../../findings/finding';
import { list, text, Untyped } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { Workload, workloadOf } from '../../model/workloads';
import { HarmRule } from '../change';

/**
 * The images that run PostgreSQL on the data as they find it, with the major version that their tag starts with. Up to
 * 9 that is two numbers. Other digits are a commit, a date or the image's own version.
 */
const POSTGRES = /(?:^|\/)(?:postgres(?:ql)?:|postgis:|pgvector:pg)(9\.[0-6]|1\d|2[0-4])(?:[-._@]|$)/;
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
export const changedDataFormats: HarmRule = ({ before, after, updates, isSettled }) =>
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
      const goes = `${labelOf(now.resource)} goes from PostgreSQL ${from} to ${to} on the same volume`;
      // After a change of version that failed, the files are still those of the version to which this goes back.
      const mayRepair = Number(to) < Number(from) || isSettled?.(now.resource) === false;
      const cause = mayRepair
        ? `${goes}. That works only if the files are still those of ${to}`
        : `${goes}, and the new version cannot read the old one's files`;
      const fix = `${mayRepair ? `if ${from} never started on them, nothing. Otherwise ` : ''}keep the major version, or move the data first with pg_upgrade or a dump`;
      return (mayRepair ? warningAt : errorAt)(now.resource, 'data-format-changes', cause, fix);
    });
  });
