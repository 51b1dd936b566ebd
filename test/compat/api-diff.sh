#!/usr/bin/env bash
# Fails if the public API breaks code written for the last release. With --update, records the API as released.
set -euo pipefail
cd "$(dirname "$0")/../.."
baseline=test/compat/released-api.json

case "$*" in
  '') node test/compat/api.js diff $baseline .jsii ;;
  --update) node test/compat/api.js record .jsii $baseline ;;
  *) echo "usage: npm run compat [-- --update]" >&2; exit 2 ;;
esac
