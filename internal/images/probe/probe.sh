#!/bin/bash
# The entry point of the probe image. It has only bash, sleep and curl, and may not be able to write any file.
usage='probe tcp HOST:PORT [--wait SECONDS] | probe http URL [--host NAME] [--status CODE] [--contains TEXT] [--wait SECONDS]'

fail() {
  echo "probe: ${2//[[:cntrl:]]/ }" >&2
  exit "$1"
}

# Each try_ function succeeds or fails, and says in $outcome what it saw.
try_tcp() {
  local address=${target%:*}
  # A connect of bash has no time limit of its own, so a subshell makes it and is given up on.
  local connection said
  exec {connection}< <(exec 2>&1; : <>"/dev/tcp/${address//[][]/}/${target##*:}" && echo connected)
  read -r -t "$limit" -u "$connection" said || said="no answer in $limit s"
  exec {connection}<&-
  kill "$!" 2>/dev/null
  outcome=${said##*: }
  [[ $said == connected ]]
}

try_http() {
  # Certificates are not checked: a test cluster's are signed by nobody that this image knows.
  local options=(--silent --show-error --insecure --globoff --noproxy '*' --max-time "$limit" --write-out '\n%{http_code}')
  local url=$target answer
  if [[ $host && $url =~ ^https://(\[[^]]*\]|[^/:?]+):?([0-9]*)(.*) ]]; then
    # The name also goes into the TLS handshake, by which an ingress picks its certificate and its route.
    options+=(--connect-to "::${BASH_REMATCH[1]}:${BASH_REMATCH[2]:-443}")
    url=https://$host${BASH_REMATCH[3]}
  fi
  [[ $host ]] && options+=(--header "Host: $host")
  [[ $contains ]] || options+=(--output /dev/null)
  # The outer redirection silences bash's warning about a body with null bytes.
  if ! { answer=$(curl "${options[@]}" --url "$url" 2>&1); } 2>/dev/null; then
    [[ $answer =~ curl:\ \([0-9]+\)\ ([[:print:]]*) ]]
    outcome=${BASH_REMATCH[1]:-curl failed}
    return 1
  fi
  local code=${answer: -3} body=${answer%????}
  outcome="status $code"
  if [[ ! $code =~ ${status//x/.} ]]; then
    outcome+=", not $status"
    return 1
  elif [[ $body != *"$contains"* ]]; then
    outcome+=", but the body lacks \"$contains\". It starts: ${body:0:200}"
    return 1
  fi
}

if [[ $1 != http && $1 != tcp ]]; then
  # The kernel drops a signal that process 1 does not handle, and the pod would take its whole grace period.
  trap 'kill $! 2>/dev/null; exit 0' TERM INT
  (($# == 0)) || echo "probe: the first argument is neither http nor tcp, so it only sleeps"
  sleep infinity &
  wait
  exit
fi

trap 'fail 1 "stopped by a signal"' TERM INT
kind=$1 target='' host='' status=2xx contains='' patience=60
shift
while (($#)); do
  if [[ $1 == --*=* ]]; then set -- "${1%%=*}" "${1#*=}" "${@:2}"; fi
  if [[ $1 != -* && ! $target ]]; then
    target=$1
    shift
    continue
  fi
  case $kind$1 in
    http--host) host=$2 ;;
    http--status) status=$2 ;;
    http--contains) contains=$2 ;;
    http--wait | tcp--wait) patience=$2 ;;
    *) fail 2 "unknown argument \"$1\"; usage: $usage" ;;
  esac
  shift 2 || fail 2 "$1 needs a value"
done
[[ $patience =~ ^(0|[1-9][0-9]{0,5})s?$ ]] || fail 2 "--wait takes seconds, such as 60, and not \"$patience\""
[[ $status =~ ^[1-5][0-9x]{2}$ ]] || fail 2 "--status takes a code such as 404 or 3xx, and not \"$status\""
if [[ $kind == tcp ]]; then
  [[ $target =~ ^[^/]+:[0-9]+$ ]] || fail 2 "tcp takes HOST:PORT, and not \"$target\""
else
  [[ $target == *://* ]] || target=http://$target
  [[ $target =~ ^https?://. ]] || fail 2 "http takes an http:// or https:// URL, and not \"$target\""
  command -v curl >/dev/null || fail 2 "the node image has no curl, so no HTTP request can be made"
fi

limit=10 # seconds for one try
SECONDS=0
until "try_$kind"; do
  ((SECONDS < ${patience%s})) || fail 1 "$kind $target failed after $SECONDS s: $outcome"
  sleep 1
done
echo "probe: $kind $target: $outcome"
