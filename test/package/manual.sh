#!/usr/bin/env bash
# Types the commands of the README, and of the pages for maintainers, as a newcomer would: manual.sh TARBALL
tarball=$1
source "$(dirname "$0")/common.sh"

# block PAGE LANGUAGE N: the Nth fenced block of that language
block() { awk -v opening="\`\`\`$2" -v n="$3" '/^```/ { on = ($0 == opening && ++seen == n); next } on' "$root/$1"; }

step "the README, in an empty folder"
mkdir "$work/empty" && cd "$work/empty"
block README.md ts 1 >main.ts
# The last line needs a cluster, so here it only has to get as far as asking for one.
block README.md sh 2 | sed -e "s|install cdk8s-waves|install $tarball|" -e '$d' >steps.sh
quietly bash -e steps.sh
grep --quiet --fixed-strings --line-regexp -- "$(block README.md text 1 | head -n 2 | tail -n 1)" "$work/log" ||
  fail "the README's program printed other waves"
KUBECONFIG=/dev/null bash -c "$(block README.md sh 2 | tail -n 1)" >"$work/log" 2>&1 || true
grep --quiet -E 'no cluster is selected|kubectl is not on PATH' "$work/log" || fail "apply: $(cat "$work/log")"

# The build is the checkout's, so npm is told to run no other.
step "a clone: the example, a release and the benchmark"
git clone --quiet --bare "$root" "$work/origin.git"
git clone --quiet "$work/origin.git" "$work/clone" && cd "$work/clone"
git checkout --quiet -B main
cp -r "$root/lib" "$root/.jsii" . && ln -s "$root/node_modules" .
export GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.com
quietly npm run synth
git diff --exit-code --stat -- dist
npm_config_ignore_scripts=true quietly bash -ec "$(block docs/releasing.md sh 1)"
[ -n "$(git -C "$work/origin.git" tag --points-at main)" ] || fail "the release was not tagged"
if [ -x /usr/bin/time ]; then
  npm_config_ignore_scripts=true bash -ec "$(block docs/performance.md sh 1)"
else
  echo "Skipped: the benchmark, which needs GNU time."
fi
