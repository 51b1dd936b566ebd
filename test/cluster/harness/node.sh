# shellcheck shell=bash disable=SC2154
# The node of a test cluster: containerd, kubelet, kube-proxy and DNS. Sourced by with-cluster.sh, inside its namespaces.

# Replaces a file for this cluster alone.
shadow() {
  local copy
  copy=$(mktemp -p /run)
  echo "$2" >"$copy"
  mount --bind "$copy" "$1"
}

isolate_node() {
  local hierarchies hierarchy dir setting
  hierarchies=$(cut -d: -f2 /proc/self/cgroup)
  [ -n "$hierarchies" ] || { echo "Tests with a whole node need cgroup v1, and this machine has only v2." >&2; return 1; }
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  for hierarchy in $hierarchies; do
    mkdir "/sys/fs/cgroup/${hierarchy#name=}"
    mount -t cgroup -o "$hierarchy" cgroup "/sys/fs/cgroup/${hierarchy#name=}"
  done
  for dir in /var/log /var/lib/cni /var/lib/kubelet; do
    mkdir -p $dir
    mount -t tmpfs tmpfs $dir
  done
  # The kubelet rewrites these host-wide settings unless they already match.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    shadow "/proc/sys/${setting%=*}" "${setting#*=}"
  done
  [ ! -e /etc/resolv.conf ] || shadow /etc/resolv.conf "nameserver $node_ip"
  echo 1 >/proc/sys/net/ipv4/ip_forward
}

# All that needs no API server, so that it overlaps that server's start.
prepare_node() {
  isolate_node
  mkdir "$state/cni"
  cat >"$state/cni/10.conflist" <<END
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "203.0.113.0/24", "routes": [{"dst": "0.0.0.0/0"}]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
END
  cat >"$state/containerd.toml" <<END
version = 2
root = "$state/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "test.invalid/pause:1"
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$state/cni" }
END
  cat >"$state/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
resolvConf: ""
clusterDNS: [$node_ip]
clusterDomain: cluster.local
syncFrequency: 5s
volumePluginDir: /run/flex
imageGCHighThresholdPercent: 100
evictionHard: {}
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
END
  # Names outside the cluster go to the mock DNS server of acme.ts, and fail until a test starts it.
  cat >"$state/Corefile" <<END
. {
  bind $node_ip
  kubernetes cluster.local {
    kubeconfig $KUBECONFIG test
    ttl 1
  }
  forward . $node_ip:8053
}
END
  start containerd -c "$state/containerd.toml"
  wait_for ctr version
  bash "$harness/import-image.sh" test.invalid/pause:1 '{"Entrypoint":["/bin/sleep","2147483647"]}'
  bash "$harness/import-image.sh" docker.io/library/busybox:1.37 '{"Env":["PATH=/bin"],"Cmd":["sh"]}'
}

start_node() {
  local masquerade=true
  # Without bridge filtering, a reply from pod to pod would bypass the Service's address translation.
  if [ -w /proc/sys/net/bridge/bridge-nf-call-iptables ]; then
    echo 1 >/proc/sys/net/bridge/bridge-nf-call-iptables
    masquerade=false
  fi
  start kubelet --config "$state/kubelet.yaml" --kubeconfig "$KUBECONFIG" --node-ip "$node_ip"
  start coredns -conf "$state/Corefile"
  wait_for kubectl wait --for=condition=Ready node/node-1 --timeout=0
  start kube-proxy --kubeconfig "$KUBECONFIG" --oom-score-adj=0 --conntrack-max-per-core=0 --masquerade-all=$masquerade \
    --conntrack-tcp-timeout-established=0 --conntrack-tcp-timeout-close-wait=0 --iptables-min-sync-period=100ms
}

# Control groups outlive the namespaces, so the containers' own are removed here.
stop_node() {
  set +e
  trap '' INT TERM
  [ -n "${pid_of[kubelet]:-}" ] || return
  kill -KILL "${pid_of[kubelet]}" 2>/dev/null
  local group
  for group in /sys/fs/cgroup/pids/k8s.io/*/; do
    # A process of another namespace is listed as 0, or not at all.
    grep -svx 0 "$group/cgroup.procs" | xargs -r kill -KILL 2>/dev/null
  done
  for _ in $(seq 25); do
    rmdir /sys/fs/cgroup/*/k8s.io/*/ /sys/fs/cgroup/*/k8s.io 2>/dev/null
    compgen -G '/sys/fs/cgroup/*/k8s.io' >/dev/null || break
    sleep 0.2
  done
}
