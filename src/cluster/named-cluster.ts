import { errorAt, Finding } from '../manifest/finding';
import { tryGet } from './events';
import { Target, titleOf } from './target';

const UID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** An error for each picked chart that names another cluster: by context, by server, or by the uid of kube-system. */
export async function wrongCluster({ connection, charts }: Target): Promise<Finding[]> {
  const plain = (name: string): string => name.replace(/\/+$/, '');
  const named = charts.flatMap((chart) => {
    const { cluster } = chart.stored;
    return cluster === undefined || chart.resources.length === 0 ? [] : [{ chart, cluster }];
  });
  const needsUid = named.some(({ cluster }) => UID.test(cluster));
  const [system] = needsUid ? await tryGet(connection.kubectl, ['namespaces', 'kube-system']) : [];
  const names = [...connection.aliases.map(plain), system?.metadata.uid];
  return named
    .filter(({ cluster }) => !names.includes(plain(cluster)))
    .map(({ chart, cluster }) => {
      const uid = system
        ? `, whose kube-system has the uid ${system.metadata.uid}`
        : ', whose kube-system you may not read';
      const cause = `${titleOf(chart)} is for the cluster ${cluster}, and this is ${connection.name}`;
      const fix = 'pick that cluster with --context, or the charts for this one with --chart';
      return errorAt(chart.resources[0], 'wrong-cluster', UID.test(cluster) ? cause + uid : cause, fix);
    });
}
