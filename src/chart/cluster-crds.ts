import { Construct, IConstruct } from 'constructs';
import { formatOrigin, InputError } from '../findings/finding';
import { getOrInsert } from '../manifest/json';
import { Document } from '../manifest/resource';
import { readers } from './manifests/load-readers';
import { reportError } from './problems';

/** Every chart of an app may name the same file, which is large. */
const readIn = new WeakMap<IConstruct, Map<string, readonly Document[]>>();

/** The CRDs at a path. If there are none, that is reported on the chart. */
export function clusterCrdsOf(chart: Construct, path: string): readonly Document[] {
  const { root } = chart.node;
  if (!readIn.has(root)) readIn.set(root, new Map());
  try {
    const crds = getOrInsert(readIn.get(root)!, path, () => readers().readCrds([path]));
    const cause = `clusterCrds is ${JSON.stringify(path)}, which holds no CRD`;
    if (crds.length === 0) reportError(chart, { id: 'no-objects', cause, fix: 'write it with "cdk8s-waves crds"' });
    return crds;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const { id, origin, cause, fix } of error.findings)
      reportError(chart, { id, cause: `clusterCrds, ${formatOrigin(origin)}: ${cause}`, fix });
    return [];
  }
}
