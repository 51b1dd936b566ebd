import { ApiObject, App } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { object } from '../../input/files/support';
import { scratch } from '../../support/charts';
import { BINDING, binding, CLAIM, claim, configMap, crd, crdLabel, Row, SETTINGS, untilNow } from './table';

/** The objects of each chart. */
type Charts = Record<string, object[]>;

const filler = configMap('stays');

export function bundlesOf({ namespace, side }: Row<Charts>, isNew: boolean): string {
  const app = new App({ outdir: scratch() });
  for (const [name, objects] of Object.entries(side(isNew, namespace))) {
    const chart = new WaveChart(app, `${namespace}-${name}`, { namespace });
    objects.forEach((body, at) => new ApiObject(chart, `object-${at}`, body as any));
  }
  app.synth();
  return app.outdir;
}

export const UNDER_APPLY: Row<Charts>[] = [
  {
    change: 'a RoleBinding and a claim leave a chart',
    namespace: 'pruned',
    side: (isNew) => ({ shop: [filler, ...untilNow(isNew, binding(), claim())] }),
    fates: { [BINDING]: 'deleted', [CLAIM]: 'left-behind' },
  },
  {
    change: 'objects marked Prune=false and for Helm to keep leave it',
    namespace: 'marked',
    side: (isNew) => ({
      shop: [
        filler,
        ...untilNow(
          isNew,
          configMap('settings', { annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false' } }),
          configMap('kept', { annotations: { 'helm.sh/resource-policy': 'keep' } }),
        ),
      ],
    }),
    fates: { [SETTINGS]: 'left-behind', 'ConfigMap/kept': 'left-behind' },
  },
  {
    change: 'a CRD and a Namespace leave it',
    namespace: 'kinds',
    side: (isNew, ns) => ({ shop: [filler, ...untilNow(isNew, crd(ns), object('v1', 'Namespace', 'tenant'))] }),
    fates: { [crdLabel('kinds')]: 'left-behind', 'Namespace//tenant': 'left-behind' },
  },
  {
    change: 'a ConfigMap is renamed',
    namespace: 'renamed',
    side: (isNew) => ({ shop: [configMap(isNew ? 'options' : 'settings')] }),
    fates: { [SETTINGS]: 'deleted' },
  },
  {
    change: 'a claim and a ConfigMap trade charts',
    namespace: 'moved',
    side: (isNew) => ({
      shop: [configMap('a'), isNew ? configMap('settings') : claim()],
      storage: [configMap('b'), isNew ? claim() : configMap('settings')],
    }),
    fates: { [CLAIM]: 'updated', [SETTINGS]: 'updated' },
    isMove: true,
  },
  {
    change: 'a chart is removed',
    namespace: 'dropped',
    side: (isNew) => ({ shop: [filler], ...(!isNew && { storage: [claim(), configMap('settings')] }) }),
    fates: { [CLAIM]: 'left-behind', [SETTINGS]: 'left-behind' },
  },
  {
    change: 'a claim gets another class',
    namespace: 'immutable',
    side: (isNew) => ({ shop: [claim({}, isNew ? 'fast' : 'slow')] }),
    fates: { [CLAIM]: 'refused' },
  },
  {
    change: 'a ConfigMap gets another value',
    namespace: 'edited',
    side: (isNew) => ({ shop: [configMap('settings', {}, { data: { mode: isNew ? 'new' : 'old' } })] }),
    fates: { [SETTINGS]: 'updated' },
  },
];
