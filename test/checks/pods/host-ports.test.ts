import { edited } from '../../change/update-cases';
import { testCases } from '../support';
import { HOST_PORT, MAIN, pinnedTo, POD, web } from './objects';

const TAKEN = 'warning host-port-taken';
const everywhere = (name: string, more = {}) => edited(web({ kind: 'DaemonSet', ...HOST_PORT }, name), more);
const single = (name: string, more = {}) => edited(web({ ...HOST_PORT, 'spec.strategy.type': 'Recreate' }, name), more);
const port = (field: string, value: unknown) => ({ [`${MAIN}.ports.0.${field}`]: value });
const inPool = (pool: string) => ({ [`${POD}.nodeSelector`]: { pool } });
const TOLERATES = { [`${POD}.tolerations`]: [{ key: 'edge', operator: 'Exists' }] };

describe('two workloads with one host port', () => {
  testCases([
    ['two DaemonSets', [everywhere('a'), everywhere('b')], TAKEN, '8080/TCP'],
    ['in two namespaces', [everywhere('a'), everywhere('b', { 'metadata.namespace': 'other' })], TAKEN],
    [
      'one on all Linux nodes',
      [everywhere('a', { [`${POD}.nodeSelector`]: { 'kubernetes.io/os': 'linux' } }), everywhere('b', inPool('x'))],
      TAKEN,
    ],
    ['in one pool', [everywhere('a', inPool('x')), everywhere('b', inPool('x'))], TAKEN],
    ['in two pools', [everywhere('a', inPool('x')), everywhere('b', inPool('y'))]],
    ['over two protocols', [everywhere('a'), everywhere('b', port('protocol', 'UDP'))]],
    ['at two addresses', [everywhere('a', port('hostIP', '192.0.2.1')), everywhere('b', port('hostIP', '192.0.2.2'))]],
    ['at one address and at all', [everywhere('a', port('hostIP', '192.0.2.1')), everywhere('b')], TAKEN],
    [
      "on the host's network",
      [
        everywhere('a'),
        everywhere('b', { [`${POD}.hostNetwork`]: true, [`${MAIN}.ports`]: [{ containerPort: 8080 }] }),
      ],
      TAKEN,
    ],
    ['a Deployment beside a DaemonSet', [single('a'), everywhere('b')], TAKEN],
    [
      'on tainted nodes, which the DaemonSet leaves out',
      [single('a', { ...TOLERATES, ...inPool('x') }), everywhere('b')],
    ],
    ['on one node', [single('a', { [`${POD}.nodeName`]: 'n1' }), single('b', pinnedTo('n1'))], TAKEN],
    ['on two nodes', [single('a', pinnedTo('n1')), single('b', pinnedTo('n2'))]],
    ['on any nodes', [single('a'), single('b')]],
    ['one that is scaled to none', [single('a', { 'spec.replicas': 0 }), everywhere('b')]],
  ]);
});
