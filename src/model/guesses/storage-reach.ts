/**
 * Which nodes can use a ReadWriteOnce volume. A `local` one lies on one node and draws its pods there, and nothing
 * stops several from mounting a `shared` one. An `attached` one goes to any node, but to one at a time.
 */
export type Reach = 'local' | 'shared' | 'attached';

const LOCAL = /local|host-?path|lvm|zfs(pv|\.csi\.openebs)|no-provisioner|directpv|^manual$/i;
const SHARED =
  /nfs|smb|cifs|cephfs|ceph-?filesystem|\befs\b|azure-?file|file\.csi|filestore|gluster|juicefs|\bs3\b|fuse/i;

/** By the name of a provisioner or a CSI driver, or where the input has neither, of a class. */
export function reachOfDriver(name: string): Reach {
  return SHARED.test(name) ? 'shared' : LOCAL.test(name) ? 'local' : 'attached';
}
