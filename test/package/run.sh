#!/usr/bin/env bash
# Installs the tarball and a Git URL into empty projects outside the checkout, and uses them there. Needs the npm registry.
source "$(dirname "$0")/common.sh"

# new_project NAME PACKAGE...
new_project() {
  mkdir "$work/$1" && cd "$work/$1"
  echo '{ "private": true }' >package.json
  quietly npm install --no-audit --no-fund --strict-peer-deps --save-exact "${@:2}" \
    "cdk8s-cli@$(locked cdk8s-cli)" "typescript@$(locked typescript)" "@types/node@$(locked @types/node)"
  echo "beside $(node -p "['cdk8s', 'constructs', 'cdk8s-plus-28'].map((name) => name + ' ' + require('./node_modules/' + name + '/package.json').version).join(', ')")"
}

# Type-checks the package's declarations too, since a user cannot be asked for skipLibCheck.
compile() { quietly npx --no -- tsc --strict --target es2022 --module nodenext --types node "$@"; }

synth() {
  printf 'language: typescript\napp: node %s\n' "$1" >cdk8s.yaml
  quietly npx --no -- cdk8s synth --no-check-upgrade
}

use_package() {
  cp "$root/test/package/platform.ts" main.ts
  cp main.ts main.mjs
  sed -zE "s/import (\{[^}]*\}) from ([^;]*);/const \1 = require(\2);/g" main.ts >main.cjs
  compile main.ts

  synth main.js
  [ -d "$work/expected" ] || cp -r dist "$work/expected"
  [ "$(find dist -name '*.k8s.yaml' | wc -l)" -gt 2 ] || fail "the chart was not split into waves"
  same_files "$work/expected" dist
  synth main.cjs && same_files "$work/expected" dist
  STOCK_APP=1 synth main.mjs && same_files "$work/expected" dist

  [ "$(npx --no -- cdk8s-waves --version)" = "$(node -p "require('$root/package.json').version")" ] || fail "--version is wrong"
  npx --no -- cdk8s-waves check dist
  quietly npx --no -- cdk8s-waves explain dist ClusterIssuer/letsencrypt
  quietly npx --no -- cdk8s-waves graph dist
  echo '{"apiVersion":"bitnami.com/v1alpha1","kind":"SealedSecret","metadata":{"name":"a"},"spec":1}' >sealed.json
  [[ "$(npx --no -- cdk8s-waves check sealed.json || true)" == *schema-violation* ]] || fail "the known schemas were not loaded"
  quietly npx --no -- cdk8s-waves split dist --out again
}

use_beside_plus_33() {
  cp "$root/test/package/beside-plus-33.ts" .
  compile beside-plus-33.ts
  synth beside-plus-33.js
  grep --quiet --recursive 'number: 8080' dist || fail "the Ingress did not take its port from the Service"
  npx --no -- cdk8s-waves check dist --strict
}

step "workflows"
bash test/package/workflows.sh

step "npm pack"
quietly npm pack --pack-destination "$work"
tarball=$(echo "$work"/cdk8s-waves-*.tgz)
tar --extract --gzip --file "$tarball" --directory "$work"
node test/package/contents.js "$work/package"
echo "$(($(wc -c <"$tarball") / 1024)) KiB packed"

bash test/package/manual.sh "$tarball"

step "the tarball, with the newest peers"
new_project newest "$tarball" cdk8s-plus-33
use_package
use_beside_plus_33

step "the tarball, with the lowest peers that it allows and the registry has"
lowest=()
for range in $(node -p "Object.entries(require('$root/package.json').peerDependencies).map((peer) => peer.join('@')).join(' ')"); do
  lowest+=("${range%@*}@$(npm view "$range" version --json | grep -oE '[0-9]+(\.[0-9]+){2}' | sort -V | sed -n 1p)")
done
new_project lowest "$tarball" "${lowest[@]}"
use_package

# From a copy, so that changes which are not committed yet are tested too.
step "a Git URL"
mkdir "$work/repository"
git -C "$root" ls-files -z --cached --others --exclude-standard | tar --create --directory "$root" --null --ignore-failed-read --files-from - \
  | tar --extract --directory "$work/repository"
cd "$work/repository"
git init --quiet && git add --all
git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --message snapshot
new_project git "git+file://$work/repository" cdk8s-plus-33
use_package
use_beside_plus_33

step "passed"
