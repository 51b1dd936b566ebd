#!/usr/bin/env bash
# Installs what a test cluster needs, unless it is there, and prints the folder of programs: install-tools.sh KUBERNETES_VERSION
set -euo pipefail

version=$1
cache=${CDK8S_WAVES_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cdk8s-waves/tools}
debian_packages=(containerd runc containernetworking-plugins busybox-static iproute2 iptables openssl pebble redis-server jq time)
conda_packages=("kubernetes-server=$version" "kubernetes-client=$version" etcd traefik=3.7.1 coredns kubernetes-helm kustomize flux=2.8.8)

mkdir -p "$cache"
prefix=$(realpath "$cache")/kubernetes-$version
# Checkouts share the cache, so only one may install at a time.
exec 9>"$cache/lock"
flock 9

fail() { echo "$*" >&2; exit 1; }

quietly() {
  "$@" >"$cache/install.log" 2>&1 9>&- || { tail -n 30 "$cache/install.log" >&2; fail "Failed: $*"; }
}

command -v dpkg-query >/dev/null || fail "The cluster tests need Debian or a derivative, for: ${debian_packages[*]}"
missing=()
for package in "${debian_packages[@]}"; do
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
done
if [ ${#missing[@]} -gt 0 ]; then
  echo "Installing ${missing[*]} with apt" >&2
  quietly apt-get update
  # --no-remove: Debian's containerd conflicts with Docker's, and a test run must not uninstall that.
  quietly env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends --no-remove "${missing[@]}"
fi

if [ "$(cat "$prefix/installed" 2>/dev/null)" != "${conda_packages[*]}" ]; then
  command -v micromamba >/dev/null ||
    fail "The cluster tests install Kubernetes from conda-forge with micromamba, which is not on PATH. See https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  echo "Installing ${conda_packages[*]} into $prefix" >&2
  rm -rf "$prefix"
  quietly micromamba create -y -p "$prefix" --override-channels -c conda-forge "${conda_packages[@]}"
  echo "${conda_packages[*]}" >"$prefix/installed"
fi

echo "$prefix/bin"
