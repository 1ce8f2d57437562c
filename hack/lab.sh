#!/bin/bash
# lab.sh VERSIONS COMMAND...: runs COMMAND offline in the sandbox, with stand-in node images for VERSIONS.
# VERSIONS is a list of minors and ranges, such as 1.23,1.30-1.34. docs/lab.md describes the lab.
# lab.sh --list VERSIONS prints the minors that it stands for.
set -euo pipefail
hack=$(dirname "$(realpath "$0")")

fail() { echo "lab: $2" >&2; exit "$1"; }

# Fills minors from a list such as v1.23,1.30-1.34. A patch number is ignored: the lab has one release of each minor.
parse_versions() {
  local version='v?1\.([1-9][0-9]?)(\.[0-9]+)?' offered items item minor
  offered=$(awk '!/^#/ {print $1}' "$hack/node/versions.tsv" | paste -sd' ')
  IFS=, read -ra items <<<"${1// /}"
  ((${#items[@]})) || fail 2 "no versions given; the lab has $offered"
  for item in "${items[@]}"; do
    [[ $item =~ ^$version(-$version)?$ ]] || fail 2 "\"$item\" is neither a version like 1.34 nor a range like 1.30-1.34"
    local first=${BASH_REMATCH[1]} last=${BASH_REMATCH[4]:-${BASH_REMATCH[1]}}
    ((first <= last)) || fail 2 "the range $item runs backwards"
    for ((minor = first; minor <= last; minor++)); do
      [[ " $offered " == *" 1.$minor "* ]] || fail 2 "there is no stand-in image for Kubernetes 1.$minor; the lab has $offered"
      minors+=("1.$minor")
    done
  done
}

check_host() {
  local way_out='Elsewhere, install Docker or podman and use the official node images.'
  ((EUID == 0)) || fail 3 "needs root, to set up the sandbox's namespaces and limits. $way_out"
  grep -qsx VERSION_CODENAME=bookworm /etc/os-release || fail 3 "needs Debian 12, whose packages make the engine and the nodes. $way_out"
  [[ -d /sys/fs/cgroup/memory && ! -f /sys/fs/cgroup/cgroup.controllers ]] || fail 3 "needs cgroup v1. $way_out"
  command -v micromamba >/dev/null || fail 3 "needs micromamba on PATH, to fetch the Kubernetes programs from conda-forge"
  command -v go >/dev/null || fail 3 "needs go on PATH, to fetch kind's files and to build etcd"
}

(($# >= 2)) || fail 2 "usage: hack/lab.sh VERSIONS COMMAND..., such as: hack/lab.sh 1.23,1.30-1.34 bin/seatrial run"
minors=()
if [[ $1 == --list ]]; then parse_versions "$2" && echo "${minors[*]}" && exit; fi
parse_versions "$1"
check_host
"$hack/apt-install.sh" busybox-static conntrack dnsmasq-base docker.io gcc iproute2 iptables jq libc6-dev mmdebstrap || fail 3 "could not install its Debian packages"
export LAB_CACHE=${LAB_CACHE:-/var/tmp/lab-cache}
# A command that names the api provider needs no node image.
if [[ $2 == *seatrial && " ${*:3} " =~ \ --provider[\ =]api\  ]]; then only=1; fi
LAB_API_ONLY=${only:-} "$hack/node-image.sh" "${minors[@]}" || fail 3 "could not build the node images"

# No proxy can be reached from the sandbox, and kind would hand these to the nodes.
unset {HTTP,HTTPS,NO}_PROXY {http,https,no}_proxy
export SEATRIAL_NODE_IMAGE='localhost/lab/node:{minor}' SEATRIAL_API_BINARIES="$LAB_CACHE/api/{minor}" SEATRIAL_OFFLINE=true
exec "$hack/sandbox.sh" "${@:2}"
