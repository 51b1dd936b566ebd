#!/usr/bin/env bash
# Runs a command beside a throwaway cluster: with-cluster.sh TOOLS_BIN node|control-plane|all-apis COMMAND...
# Its processes, mounts and network are private, with no route out, and its files are in memory, so all go when the command ends.
set -euo pipefail

if [ $$ != 1 ] || [ "$1" != --isolated ]; then
  exec unshare --net --mount --pid --fork --kill-child=SIGTERM --cgroup --uts --ipc --mount-proc bash "$0" --isolated "$@"
fi
tools=$2 size=$3
shift 3

harness=$(dirname "$(realpath "$0")")
state=/run/cluster
node_ip=192.0.2.1
export PATH=$tools:$PATH:/usr/sbin:/sbin CLUSTER_STATE=$state KUBECONFIG=$state/kubeconfig KUBECACHEDIR=$state/kubectl-cache KUBERC=off
unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY CONTAINERD_ADDRESS
declare -A pid_of

# shellcheck source=test/cluster/harness/node.sh
source "$harness/node.sh"

start() {
  "$@" >"$state/logs/$1.log" 2>&1 &
  pid_of[$1]=$!
  disown
}

wait_for() {
  local deadline=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    if [ $SECONDS -ge $deadline ]; then
      echo "The cluster did not start. Timed out on: $*" >&2
      tail -n 15 "$state"/logs/*.log >&2
      return 1
    fi
    sleep 0.3
  done
}

isolate() {
  mount --make-rprivate /
  mount --make-rshared /
  mount -t tmpfs -o mode=755 tmpfs /run
  mkdir -p $state/logs $state/test-logs
  hostname node-1
  ip link set lo up
  ip link add node0 type bridge
  ip addr add $node_ip/24 dev node0
  ip link set node0 up
  ip route add default dev node0
}

start_api_server() {
  local token more=()
  [ "$size" != all-apis ] || more=(--runtime-config=api/all=true --feature-gates=AllAlpha=true,AllBeta=true)
  token=$(openssl rand -hex 16)
  openssl ecparam -name prime256v1 -genkey -noout -out $state/sa.key
  echo "$token,admin,1,system:masters" >$state/tokens.csv
  cat >$KUBECONFIG <<END
apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: "https://$node_ip:6443", certificate-authority: $state/pki/apiserver.crt}}]
users: [{name: admin, user: {token: "$token"}}]
contexts: [{name: test, context: {cluster: test, user: admin}}]
current-context: test
END
  start etcd --data-dir $state/etcd
  start kube-apiserver --etcd-servers=http://127.0.0.1:2379 --cert-dir=$state/pki --advertise-address=$node_ip \
    --service-cluster-ip-range=198.51.100.0/24 --token-auth-file=$state/tokens.csv --authorization-mode=RBAC \
    --service-account-key-file=$state/sa.key --service-account-signing-key-file=$state/sa.key \
    --service-account-issuer=https://kubernetes.default.svc --enable-aggregator-routing --allow-privileged \
    --kubelet-preferred-address-types=InternalIP "${more[@]}"
}

start_controllers() {
  # The long grace period keeps Ready the Node objects that scheduling tests write with no kubelet behind them.
  start kube-controller-manager --kubeconfig=$KUBECONFIG --leader-elect=false --flex-volume-plugin-dir=/run/flex \
    --service-account-private-key-file=$state/sa.key --root-ca-file=$state/pki/apiserver.crt \
    --kube-api-qps=200 --kube-api-burst=400 --pvclaimbinder-sync-period=2s --node-monitor-grace-period=1h --secure-port=0
  start kube-scheduler --kubeconfig=$KUBECONFIG --leader-elect=false --secure-port=0
}

print_diagnostics() {
  echo "--- The cluster after the failure"
  kubectl get pods,pvc -A -o wide
  kubectl get events -A --field-selector type=Warning,reason!=CgroupV1 --sort-by=.lastTimestamp | tail -n 20
  if [ "$size" = node ]; then
    kubectl get pods -A --no-headers | head -n 15 | while read -r namespace pod _; do
      echo "--- Log of $namespace/$pod"
      kubectl logs -n "$namespace" "$pod" --all-containers --tail=20
    done
  fi
  find $state/test-logs -type f -exec tail -v -n 15 {} +
  for program in "${!pid_of[@]}"; do
    [ -d "/proc/${pid_of[$program]}" ] || tail -v -n 15 "$state/logs/$program.log"
  done
}

# This shell is process 1 of its namespace, so the kernel ends every other process when it exits.
trap stop_node EXIT
trap 'exit 130' INT TERM

isolate
start_api_server
[ "$size" != node ] || prepare_node
wait_for kubectl get --raw /readyz
[ "$size" = all-apis ] || start_controllers
[ "$size" != node ] || start_node
[ "$size" = all-apis ] || wait_for kubectl get serviceaccount default

status=0
"$@" &
wait $! || status=$?
[ $status = 0 ] || print_diagnostics 2>&1 | cut -c1-400 || true
exit $status
