// From rook/rook: pkg/operator/ceph/object, deploy/charts and the guide to bucket claims.
import { ANY_NAME, chart, each, Ecosystem, NAME, named } from './ecosystem';

export const rook: Ecosystem = {
  kinds: [
    ...each('ceph.rook.io', 'CephCluster CephBlockPool CephFilesystem', { supplies: 'storage' }),
    ...each('ceph.rook.io', 'CephBlockPool CephFilesystem CephObjectStore', {
      needs: named('ceph.rook.io/CephCluster', ANY_NAME),
    }),
    { kind: 'ceph.rook.io/CephObjectStore', makes: named('Service', `rook-ceph-rgw-${NAME}`) },
    {
      kind: 'ceph.rook.io/CephObjectStoreUser',
      makes: named('Secret', `rook-ceph-object-user-$(spec.store)-${NAME}`),
      needs: named('ceph.rook.io/CephObjectStore', '$(spec.store)'),
    },
    { kind: 'objectbucket.io/ObjectBucketClaim', makes: [...named('Secret', NAME), ...named('ConfigMap', NAME)] },
  ],
  charts: [chart('rook-ceph', 'ceph.rook.io objectbucket.io', 'storage'), chart('rook-ceph-cluster', '', 'storage')],
};
