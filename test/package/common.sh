# Sourced by the scripts that use the package as a stranger would. Leaves the shell in the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# `npm run` lends its children the checkout's programs and settings, which a user's project would not have.
PATH=$(tr : '\n' <<<"$PATH" | grep -v '/node_modules/\.bin$' | paste -sd:)
unset NODE_PATH npm_config_local_prefix CDK8S_OUTDIR

step() { echo "=== $* (at $SECONDS s)"; }
fail() { echo "FAILED: $*" >&2; exit 1; }

# Shows a command's output only if it fails.
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2; fail "$*"; }; }

# The version of a package that the checkout is developed with.
locked() { node -p "require('$root/package-lock.json').packages['node_modules/$1'].version"; }

# same_files EXPECTED ACTUAL
same_files() {
  # Each project gives its bundles its own name.
  local expected actual
  expected=$(mktemp -d -p "$work") actual=$(mktemp -d -p "$work")
  cp -r "$1/." "$expected" && cp -r "$2/." "$actual"
  find "$expected" "$actual" -type f -exec sed -i -E '/^# cdk8s-waves: /s/,"app":"[^"]*"//' {} +
  diff --recursive "$expected" "$actual" || fail "$2 differs from $1"
  echo "$(find "$2" -type f | wc -l) files, $(cat "$2"/* | wc -c) bytes, the same as from TypeScript"
}
