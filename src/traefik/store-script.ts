import { STORE_CHANGED, STORE_VARIABLE } from '../cluster/acme/layout';

/**
 * Runs Traefik and looks after its ACME store, with nothing but BusyBox.
 *
 * It is the container's command rather than an init container, because a Traefik that is killed while it writes
 * the store is restarted without the init containers running again.
 */
export const STORE_SCRIPT = String.raw`# store.sh run FLAG...     run Traefik, and look after its ACME store
# store.sh replace SHA256  swap in the store on standard input, if the present one still has this checksum
set -u
umask 077
store=$${STORE_VARIABLE}
good=$store.last-good
validator=$(dirname "$0")/validate.awk

log() { echo "acme-store: $*" >&2; }
die() { log "$*"; exit 1; }
verdict() { tr '\000' '\001' <"$1" | LC_ALL=C awk -f "$validator"; }
checksum() { sha256sum <"$1" | cut -d ' ' -f 1; }
backup_for() { printf '%s.backup-%.12s\n' "$store" "$1"; }

# Both steps together replace a file whole or not at all.
draft() { rm -f "$1" && cat >"$1" && sync "$1"; }
copy() { draft "$2.tmp" <"$1" && mv -f "$2.tmp" "$2"; }

# Traefik writes in place, so it is the copy that gets checked.
keep_good_copy() {
  [ -s "$store" ] && ! cmp -s "$store" "$good" || return 0
  draft "$good.tmp" <"$store" || log "cannot write $good"
  if [ "$(verdict "$good.tmp")" = valid ]; then mv -f "$good.tmp" "$good"; else rm -f "$good.tmp"; fi
}

recover() {
  if [ -s "$store" ]; then
    [ -r "$store" ] || die "user $(id -u) cannot read $store: run as the user or group that owns it"
    case $(verdict "$store") in
      valid) return ;;
      damaged) ;;
      *) die "cannot check $store: the image needs BusyBox's tools" ;;
    esac
    aside=$store.damaged-$(date -u +%Y%m%dT%H%M%SZ)
    mv "$store" "$aside" || die "cannot set the damaged $store aside"
    log "$store is damaged, and has been set aside as $aside"
  elif [ -e "$good" ]; then
    log "$store is empty or missing"
  else
    return
  fi
  if [ -e "$good" ] && [ "$(verdict "$good")" = valid ]; then
    copy "$good" "$store" || die "cannot restore $good"
    log "restored the last good copy"
  else
    log "there is no good copy, so every certificate will be ordered again"
  fi
}

# Traefik drops its resolver, and still turns Ready, if anyone else may read the store. fsGroup causes just that.
protect() {
  [ -e "$store" ] || draft "$store" </dev/null || die "user $(id -u) cannot write to $(dirname "$store")"
  # A file that another user left cannot be changed, but it can be replaced.
  chmod 600 "$store" 2>/dev/null || copy "$store" "$store"
  chmod 600 "$store".* 2>/dev/null
  [ "$(stat -c %a "$store")" = 600 ] && [ -w "$store" ] || die "$store cannot be given mode 600: use a volume that keeps file modes"
}

has_request() { set -- "$store".replace-*; [ -e "$1" ]; }

apply_requests() {
  has_request || return 0
  for request in "$store".replace-*; do
    sum=$(checksum "$store")
    if [ "$request" = "$store.replace-$sum" ] && copy "$store" "$(backup_for "$sum")" && mv -f "$request" "$store"; then
      log "replaced the store; the one before is $(backup_for "$sum")"
    else
      log "did not replace the store, which has changed or cannot be backed up"
      rm -f "$request"
    fi
  done
}

run() {
  stopping=
  trap 'stopping=yes' TERM INT
  while [ -z "$stopping" ]; do
    recover
    apply_requests
    protect
    keep_good_copy
    traefik "$@" &
    pid=$!
    signalled=
    while kill -0 "$pid" 2>/dev/null; do
      # Traefik reads the store once and overwrites it from memory, so it has to stop for a replacement.
      # The signal is repeated because the shell swallows one that comes just after the fork. Traefik ignores the rest.
      if [ -n "$signalled$stopping" ] || has_request; then signalled=yes; kill "$pid" 2>/dev/null; fi
      if ! [ "$store.seen" -nt "$store" ]; then touch "$store.seen"; keep_good_copy; fi
      sleep 0.25
    done
    wait "$pid"
    status=$?
    keep_good_copy
    [ -n "$signalled" ] || exit "$status"
  done
}

replace() {
  upload=$store.upload-$$
  trap 'rm -f "$upload"' EXIT
  draft "$upload" && [ "$(verdict "$upload")" = valid ] || die "the new store is incomplete or not valid"
  [ "$(checksum "$store")" = "$1" ] || die "${STORE_CHANGED}"
  rm -f "$(backup_for "$1")"
  mv "$upload" "$store.replace-$1" || exit
  for _ in $(seq 240); do [ -e "$store.replace-$1" ] || break; sleep 0.25; done
  [ ! -e "$store.replace-$1" ] || die "Traefik has not stopped yet; the store will be replaced when it does"
  [ -e "$(backup_for "$1")" ] || die "${STORE_CHANGED}, or the volume is full"
  backup_for "$1"
}

if [ $# -ge 1 ] && [ "$1" = run ]; then shift; run "$@"
elif [ $# -eq 2 ] && [ "$1" = replace ]; then replace "$2"
else die "usage: store.sh run FLAG... | replace SHA256"
fi
`;

/**
 * An awk program that prints `valid` if Traefik can load its input as an ACME store, and otherwise `damaged`.
 * The image has no JSON tool, so this is a JSON parser that also checks the types of the fields that Traefik decodes.
 */
export const STORE_VALIDATOR = String.raw`# Prints "valid" for a store that Traefik can load, otherwise "damaged".
BEGIN {
  allow("object", "$ $/* $/*/certificates/*")
  allow("object null", "$/*/account $/*/account/registration $/*/account/registration/body $/*/certificates/*/domain")
  allow("array null", "$/*/certificates $/*/certificates/*/domain/sans")
  allow("base64 null", "$/*/account/privatekey $/*/certificates/*/certificate $/*/certificates/*/key")
  allow("string base64 null", "$/*/account/email $/*/account/keytype $/*/account/registration/uri $/*/certificates/*/store")
  allow("string base64 null", "$/*/certificates/*/domain/main $/*/certificates/*/domain/sans/*")
  expected = "value"
}

function allow(types, paths,   list, n) {
  for (n = split(paths, list, " "); n > 0; n--) allowed[list[n]] = types
}

function fail() { damaged = 1; exit }

function value(type,   path) {
  if (expected != "value") fail()
  path = depth ? paths[depth] "/" (depth == 1 || closer[depth] == "]" ? "*" : key) : "$"
  if ((path in allowed) && !index(allowed[path], type)) fail()
  expected = "comma"
  empty = (type == "object" || type == "array")
  if (!empty) return
  paths[++depth] = path
  closer[depth] = type == "object" ? "}" : "]"
  expected = type == "object" ? "key" : "value"
}

function quoted(text) {
  if (text ~ /[\001-\037]/ || index(text, "\\")) fail()
  if (expected == "key") { key = tolower(text); expected = "colon"; empty = 0; return }
  value(length(text) % 4 == 0 && text ~ "^[A-Za-z0-9+/]*=?=?$" ? "base64" : "string")
}

function unquoted(text,   c, size) {
  for (; text != ""; text = substr(text, size + 1)) {
    c = substr(text, 1, 1)
    size = 1
    if (match(text, /^[ \t\r]+/)) size = RLENGTH
    else if (c == "{" || c == "[") value(c == "{" ? "object" : "array")
    else if (c == ":" && expected == "colon") expected = "value"
    else if (c == "," && expected == "comma" && depth) expected = closer[depth] == "}" ? "key" : "value"
    else if (depth && c == closer[depth] && (empty || expected == "comma")) { depth--; expected = "comma"; empty = 0 }
    else if (match(text, /^(null|true|false|-?(0|[1-9][0-9]*)([.][0-9]+)?([eE][-+]?[0-9]+)?)/)) { size = RLENGTH; value(c == "n" ? "null" : "scalar") }
    else fail()
  }
}

{
  # With the escapes gone, quotes divide a line into what is outside strings and what is inside.
  line = $0
  if (index(line, "\\")) {
    gsub(/\\\\/, "_", line)
    gsub(/\\(["bfnrt]|u[0-9a-fA-F][0-9a-fA-F][0-9a-fA-F][0-9a-fA-F])/, "_", line)
    gsub(/\\\//, "/", line)
  }
  count = split(line, parts, "\"")
  if (count && count % 2 == 0) fail()
  for (i = 1; i <= count; i++) if (i % 2) unquoted(parts[i]); else quoted(parts[i])
}

END { print (damaged || depth || expected != "comma") ? "damaged" : "valid" }
`;
