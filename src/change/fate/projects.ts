// What Argo CD needs in order to delete for an Application: its project and its cluster.
import { ProjectRules } from '../../checks/argo-cd/project-rules';
import { PRUNE_LAST, syncOptionsOf } from '../../deployers/argo-cd/sync-options';
import { KubeObject, record, text } from '../../manifest/json';
import { groupOf, labelsOf, nameOf } from '../../manifest/resource';
import { applicationOf } from '../../model/application';
import { SECRET_TYPE_LABEL } from '../../model/ecosystems/argo-cd';
import { lineOf } from '../../model/unit';
import { Definitions, Held } from './definitions';

const RULES = new WeakMap<Held, ProjectRules>();

/** @param near what holds the Application */
export function projectOf(application: KubeObject, near: Held, side: Definitions): Held | undefined {
  const metadata = { name: text(application.spec?.project) };
  return side.named({ apiVersion: application.apiVersion, kind: 'AppProject', metadata }, near)[0];
}

/** Argo CD neither sees nor deletes a live object that the project does not permit. */
export function permits(project: Held, application: KubeObject, { body, namespace }: Held): boolean {
  const rules = RULES.get(project) ?? RULES.set(project, new ProjectRules(project.body, [])).get(project)!;
  const { server, name } = record(application.spec?.destination);
  return (
    rules.permitsKind(groupOf(body.apiVersion), body.kind, nameOf(body), !namespace) &&
    (!namespace || rules.permitsDestination({ server, name }, namespace))
  );
}

/** Whether one sync deletes the first object only once the second is gone. It takes the waves from the last. */
export function isDeletedAfter(late: Held, early: Held): boolean {
  const { unit } = late;
  if (!unit?.deployer.hasWaves || !early.unit || lineOf(unit) !== lineOf(early.unit)) return false;
  const [isLast, isAlsoLast] = [late, early].map(({ body }) => syncOptionsOf(body).includes(PRUNE_LAST));
  const [wave, otherWave] = [late, early].map(({ body }) => unit.deployer.positionsOf(body)[0]?.wave);
  return isLast || isAlsoLast ? !isAlsoLast : wave < otherWave;
}

export function secretField({ stringData, data }: KubeObject, key: string): string {
  return text(stringData?.[key]) || Buffer.from(text(data?.[key]), 'base64').toString();
}

/** The Secret by which Argo CD knows an Application's cluster. Its own cluster needs none. */
export function clusterSecretOf(application: KubeObject, side: Definitions): Held | undefined {
  const { cluster } = applicationOf({ body: application, origin: {} });
  const isIt = ({ body }: Held): boolean =>
    labelsOf(body)[SECRET_TYPE_LABEL] === 'cluster' &&
    ['name', 'server'].some((key) => secretField(body, key) === cluster);
  return cluster === 'in-cluster' ? undefined : side.ofKind('Secret').find(isIt);
}
