// The Pod Security Standards, as the API server's admission applies them (k8s.io/pod-security-admission, to 1.37).
import { list, record, text, Untyped } from '../manifest/json';
import { Workload } from './workloads';

export const POD_SECURITY = 'pod-security.kubernetes.io/';
/** From the most to the least lenient. */
export const LEVELS: readonly unknown[] = ['privileged', 'baseline', 'restricted'];

/** The minor version of Kubernetes that a `-version` label pins. Undefined if the server refuses the value. */
export function pinnedVersion(label: unknown): number | undefined {
  if (label === undefined || label === 'latest') return Infinity;
  const [, minor] = /^v1\.(0|[1-9]\d*)$/.exec(text(label)) ?? [];
  return minor === undefined ? undefined : Number(minor);
}

/** A level, in any of a range of versions. Only what breaks it in all of them is a violation. */
export interface Standard {
  readonly isRestricted: boolean;
  readonly oldest: number;
  readonly newest: number;
  /** The oldest that the server may be. It drops the fields that it does not support before it judges a pod. */
  readonly server: number;
}

export interface Violation {
  /** From the pod's `spec`, or an annotation. */
  readonly field: string;
  /** Undefined where the field is left out, so that something in the cluster may yet fill it in. */
  readonly value?: unknown;
  /** What a field that is left out must be. */
  readonly wanted?: string;
}

const CAPABILITIES =
  /^(AUDIT_WRITE|CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL|MKNOD|NET_BIND_SERVICE|SET(FCAP|GID|PCAP|UID)|SYS_CHROOT)$/;

/** Each with the version that first allows it. */
const SYSCTLS: readonly [since: number, names: RegExp][] = [
  [0, /^kernel\.shm_rmid_forced$/],
  [0, /^net\.ipv4\.(ip_local_port_range|tcp_syncookies|ping_group_range|ip_unprivileged_port_start)$/],
  [27, /^net\.ipv4\.ip_local_reserved_ports$/],
  [29, /^net\.ipv4\.tcp_(keepalive_(time|intvl|probes)|fin_timeout)$/],
  [32, /^net\.ipv4\.tcp_[rw]mem$/],
  [37, /^net\.ipv4\.tcp_(slow_start_after_idle|notsent_lowat)$/],
];

/** Those that are refused are named, since a key that we do not know is a slip or a new source, and those are allowed. */
const INLINE_VOLUMES =
  /^(awsElasticBlockStore|azure(Disk|File)|cephfs|cinder|fc|flexVolume|flocker|gcePersistentDisk|gitRepo|glusterfs|iscsi|nfs|photonPersistentDisk|portworxVolume|quobyte|rbd|scaleIO|storageos|vsphereVolume)$/;

const APP_ARMOR = /^container\.apparmor\.security\.beta\.kubernetes\.io\//;
const SECCOMP =
  /^(seccomp\.security\.alpha\.kubernetes\.io\/pod$|container\.seccomp\.security\.alpha\.kubernetes\.io\/)/;

/** One pod, held to one standard. */
class Inspection {
  public readonly violations: Violation[] = [];
  private readonly pod: Workload['pod'];
  /** From 1.35, root in a user namespace is not taken for root. */
  private readonly hasOwnUsers: boolean;
  /** From 1.25, the restricted level's rules for Linux pass over a pod for Windows. */
  private readonly isRestrictedLinux: boolean;

  public constructor(
    { pod, containers, podAnnotations }: Workload,
    private readonly standard: Standard,
  ) {
    this.pod = pod;
    this.hasOwnUsers = pod.hostUsers === false && standard.newest >= 35;
    this.isRestrictedLinux = standard.isRestricted && !(pod.os?.name === 'windows' && standard.newest >= 25);
    this.inspectPod();
    this.inspectAnnotations(podAnnotations);
    for (const container of containers) {
      const at = `${list(pod.containers).includes(container) ? 'containers' : 'initContainers'}[${text(container.name)}]`;
      this.inspectContainer(at, container);
      this.inspectOmissions(`${at}.securityContext`, record(container.securityContext));
    }
  }

  private forbid(field: string, value: unknown, isForbidden: unknown): void {
    if (isForbidden) this.violations.push({ field, value });
  }

  private require(field: string, wanted: string, isLeftOut: boolean): void {
    if (isLeftOut) this.violations.push({ field, wanted });
  }

  private inspectPod(): void {
    const { pod, standard } = this;
    for (const field of ['hostNetwork', 'hostPID', 'hostIPC']) this.forbid(field, true, pod[field] === true);
    for (const volume of list(pod.volumes).map(record)) {
      for (const [source, value] of Object.entries(volume)) {
        const isForbidden = source === 'hostPath' || (standard.isRestricted && INLINE_VOLUMES.test(source));
        this.forbid(`the source of volumes[${text(volume.name)}]`, source, value && isForbidden);
      }
    }
    for (const { name } of list(pod.securityContext?.sysctls).map(record)) {
      const isSafe = SYSCTLS.some(([since, names]) => since <= standard.newest && names.test(text(name)));
      this.forbid('a name in securityContext.sysctls', name, text(name) && !isSafe);
    }
    this.inspectContext('securityContext', record(pod.securityContext));
  }

  private inspectAnnotations(annotations: Workload['podAnnotations']): void {
    for (const [key, value] of Object.entries(annotations)) {
      const isConfined = /^(|(runtime|docker)\/default|localhost\/.*)$/.test(text(value));
      const counts = APP_ARMOR.test(key) || (this.standard.newest < 19 && SECCOMP.test(key));
      this.forbid(`the annotation ${key}`, value, counts && !isConfined);
    }
  }

  /** What a pod and a container may both set. */
  private inspectContext(at: string, context: Untyped): void {
    const { isRestricted, oldest, newest, server } = this.standard;
    const { seccompProfile, appArmorProfile, seLinuxOptions, windowsOptions, runAsNonRoot, runAsUser } = context;
    // The restricted level's own rule replaces this one, and so a pod for Windows is held to neither.
    const judgesSeccomp = oldest >= 19 && (!isRestricted || this.isRestrictedLinux);
    this.forbid(`${at}.seccompProfile.type`, 'Unconfined', judgesSeccomp && seccompProfile?.type === 'Unconfined');
    this.forbid(`${at}.appArmorProfile.type`, 'Unconfined', server >= 30 && appArmorProfile?.type === 'Unconfined');
    this.forbid(`${at}.windowsOptions.hostProcess`, true, windowsOptions?.hostProcess === true);
    const { type, user, role } = record(seLinuxOptions);
    const isUsual = /^(|container(_init|_kvm)?_t)$/.test(text(type)) || (type === 'container_engine_t' && newest >= 31);
    this.forbid(`${at}.seLinuxOptions.type`, type, !isUsual);
    this.forbid(`${at}.seLinuxOptions.user`, user, text(user));
    this.forbid(`${at}.seLinuxOptions.role`, role, text(role));
    if (!isRestricted || this.hasOwnUsers) return;
    this.forbid(`${at}.runAsNonRoot`, false, runAsNonRoot === false);
    this.forbid(`${at}.runAsUser`, 0, oldest >= 23 && runAsUser === 0);
  }

  private inspectContainer(at: string, container: Untyped): void {
    const { isRestricted, oldest, server } = this.standard;
    const context = record(container.securityContext);
    const own = `${at}.securityContext`;
    this.inspectContext(own, context);
    this.forbid(`${own}.privileged`, true, context.privileged === true);
    const escalates = context.allowPrivilegeEscalation === true;
    this.forbid(`${own}.allowPrivilegeEscalation`, true, this.isRestrictedLinux && oldest >= 8 && escalates);
    const judgesProc = server >= 33 && (isRestricted || !this.hasOwnUsers);
    this.forbid(`${own}.procMount`, 'Unmasked', judgesProc && context.procMount === 'Unmasked');
    for (const name of list(context.capabilities?.add)) {
      const isAllowed = isRestricted && oldest >= 22 ? name === 'NET_BIND_SERVICE' : CAPABILITIES.test(text(name));
      this.forbid(`an item of ${own}.capabilities.add`, name, text(name) && !isAllowed);
    }
    for (const port of list(container.ports)) this.forbid(`a hostPort of ${at}`, port?.hostPort, port?.hostPort);
    if (oldest < 34) return;
    const { livenessProbe, readinessProbe, startupProbe, lifecycle } = container;
    const handlers = { livenessProbe, readinessProbe, startupProbe, ...record(lifecycle) };
    for (const [name, handler] of Object.entries<Untyped>(handlers)) {
      const host = text(handler?.httpGet?.host) || text(handler?.tcpSocket?.host);
      this.forbid(`the host of the ${name} of ${at}`, host, host);
    }
  }

  private inspectOmissions(at: string, context: Untyped): void {
    const { isRestricted, oldest } = this.standard;
    const ofPod = record(this.pod.securityContext);
    if (isRestricted && !this.hasOwnUsers)
      this.require(`${at}.runAsNonRoot`, 'true', (context.runAsNonRoot ?? ofPod.runAsNonRoot) == null);
    if (!this.isRestrictedLinux) return;
    this.require(`${at}.allowPrivilegeEscalation`, 'false', oldest >= 8 && context.allowPrivilegeEscalation == null);
    const profile = context.seccompProfile ?? ofPod.seccompProfile;
    this.require(`${at}.seccompProfile.type`, 'RuntimeDefault', oldest >= 19 && profile == null);
    this.require(`${at}.capabilities.drop`, '[ALL]', oldest >= 22 && !list(context.capabilities?.drop).includes('ALL'));
  }
}

export function violationsOf(workload: Workload, standard: Standard): Violation[] {
  return new Inspection(workload, standard).violations;
}
