#!/usr/bin/env bash
# Runs each cluster test file in a throwaway cluster of its own: run.sh [PATTERN...] [JEST_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/../.."
harness=test/cluster/harness

NEWEST=1.34.3
OLDEST=1.29.4

patterns=()
while [ $# -gt 0 ] && [[ $1 != -* ]]; do patterns+=(-e "$1"); shift; done
[ ${#patterns[@]} -gt 0 ] || patterns=(-e .)
mapfile -t files < <(find test/cluster -name '*.test.ts' | grep -E "${patterns[@]}" | sort)
[ ${#files[@]} -gt 0 ] || { echo "No file under test/cluster matches." >&2; exit 2; }
[ "$(id -u)" = 0 ] || { echo "The cluster tests make namespaces and mounts, so they need root." >&2; exit 1; }

results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
trap 'exit 130' INT TERM
passed=0 failed=0 skipped=0

# run_file FILE VERSION node|control-plane|all-apis [JEST_OPTION...]
run_file() {
  local file=$1 version=$2 size=$3 tools started=$SECONDS status=0 good=0 bad=0 left=0
  shift 3
  tools=$(bash $harness/install-tools.sh "$version")
  echo "=== $file (Kubernetes $version, $size)"
  rm -f "$results/jest.json"
  KUBERNETES_VERSION=$version bash $harness/with-cluster.sh "$tools" "$size" \
    node_modules/.bin/jest --selectProjects cluster --runInBand --verbose --forceExit --json --outputFile "$results/jest.json" \
    --runTestsByPath "$file" "$@" </dev/null || status=$?
  if [ -f "$results/jest.json" ]; then
    read -r good bad left < <(node -p 'const r = require(process.argv[1]); [r.numPassedTests, r.numFailedTests, r.numPendingTests + r.numTodoTests].join(" ")' "$results/jest.json")
  fi
  # A cluster that did not start, or a file that did not load, is a failure too.
  [ $status = 0 ] || [ "$bad" -gt 0 ] || bad=1
  if [ "$bad" -gt 0 ]; then
    echo "FAILED $file (Kubernetes $version)"
    [ ! -f "$results/jest.json" ] || jq -r '.testResults[].message' "$results/jest.json" | sed -n '/^ *at /d; /./p' | sed -n 1,40p
  fi >>"$results/failures"
  passed=$((passed + good)) failed=$((failed + bad)) skipped=$((skipped + left))
  echo "=== $file took $((SECONDS - started)) s"
}

for file in "${files[@]}"; do
  case $file in
    *.each-version.test.ts) for version in $NEWEST $OLDEST; do run_file "$file" "$version" control-plane "$@"; done ;;
    *.all-apis.test.ts) for version in $NEWEST $OLDEST; do run_file "$file" "$version" all-apis "$@"; done ;;
    *.control-plane.test.ts) run_file "$file" $NEWEST control-plane "$@" ;;
    *) run_file "$file" $NEWEST node "$@" ;;
  esac
done

# Again, since only the end of a long log may be kept.
cat "$results/failures"
echo "$passed passed, $failed failed, $skipped skipped"
[ $failed = 0 ]
