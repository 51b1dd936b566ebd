import { errorAt, InputError } from '../findings/finding';
import { PlacedChart, Target, titleOf } from './target';

const UID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/**
 * Refuses a picked chart that names another cluster: by context, by server, or by the uid of kube-system. Leaves out
 * the other charts that do, since what they define says nothing about this cluster.
 */
export async function forThisCluster<T extends Target>(target: T): Promise<T> {
  const { connection, charts, otherCharts } = target;
  const hasUid = ({ stored }: PlacedChart): boolean => UID.test(stored.cluster ?? '');
  const needsUid = [...charts, ...otherCharts].some(hasUid);
  const [system] = needsUid ? (await connection.kubectl.getAllowed(['namespaces', 'kube-system'])).items : [];
  const plain = (name: string): string => name.replace(/\/+$/, '');
  const names = [...connection.aliases.map(plain), system?.metadata.uid];
  const belongs = ({ stored: { cluster } }: PlacedChart): boolean =>
    cluster === undefined || names.includes(plain(cluster));

  const misplaced = charts.filter((chart) => !belongs(chart) && chart.resources.length > 0);
  const findings = misplaced.map((chart) => {
    const uid = `, whose kube-system ${system ? `has the uid ${system.metadata.uid}` : 'you may not read'}`;
    const cause = `${titleOf(chart)} is for the cluster ${chart.stored.cluster}, and this is ${connection.name}`;
    const fix = 'pick that cluster with --context, or the charts for this one with --chart';
    return errorAt(chart.resources[0], 'wrong-cluster', hasUid(chart) ? cause + uid : cause, fix);
  });
  if (findings.length > 0) throw new InputError(findings);
  // A context may have another name on this machine, so a chart counts unless one that was picked rules it out.
  const isNamed = charts.some(({ stored }) => stored.cluster !== undefined);
  return { ...target, otherCharts: otherCharts.filter((chart) => !isNamed || belongs(chart)) };
}
