#!/bin/bash
# download.sh RELEASE KUBEADM: fills $LAB_CACHE with all that build.sh needs for one row of versions.tsv.
# It runs outside the sandbox, which has no route out.
# shellcheck disable=SC2317 # cached runs the functions
set -euo pipefail
release=$1 kubeadm=$2 minor=$(cut -d. -f2 <<<"$1")

# cached NAME FUNCTION ARG...: has FUNCTION PATH ARG... make the entry NAME, which appears only once it is whole.
cached() {
  local entry=$LAB_CACHE/$1 part=$LAB_CACHE/part/$1
  [[ ! -e $entry ]] || return 0
  echo "lab: preparing $entry" >&2
  rm -rf "$part"
  "$2" "$part" "${@:3}"
  mv "$part" "$entry"
}

conda() { micromamba create -qy -p "$1" --override-channels -c conda-forge --no-deps "${@:2}" >/dev/null; }

debian() {
  local sources=/etc/apt/sources.list.d/debian.sources
  [[ -f $sources ]] || sources=/etc/apt/sources.list
  mmdebstrap --quiet --variant=minbase --dpkgopt='path-exclude=/usr/share/{doc,man,locale}/*' \
    --include=systemd,containerd,runc,containernetworking-plugins,iptables,conntrack,iproute2,ethtool,kmod,procps,jq,curl \
    bookworm "$1" "$sources"
}

pause() {
  gcc -Os -static -s -o "$1" -xc - <<<'
    #include <signal.h>
    #include <unistd.h>
    int main(void) { signal(SIGTERM, _exit); for (;;) pause(); }'
}

etcd() (
  mkdir -p "$1.module" && cd "$1.module" && echo 'module etcd' >go.mod
  go get -tool go.etcd.io/etcd/server/v3@v3.6.17 2>log || { cat log >&2; exit 1; }
  CGO_ENABLED=0 go build -ldflags='-s -w' -o "$1" go.etcd.io/etcd/server/v3
  rm -r "$1.module"
)

# The entry point, units and containerd configuration of the official image.
kind() {
  local module
  module=$(cd / && go mod download -json "sigs.k8s.io/kind@$2" | jq -er '.Dir // error(.Error)')
  cp -r "$module/images/base/files" "$1"
}

mkdir -p "$LAB_CACHE/part"
exec 9>"$LAB_CACHE/lock" && flock 9
cached "$kubeadm" conda kubernetes-{server,node,client}="$kubeadm"
[[ $release == "$kubeadm" ]] || cached "$release" conda "kubernetes=$release"
cached parts conda etcd=3.4.16 coredns=1.8.4
cached debian.tar debian
cached pause pause
cached kind-v0.33.0 kind v0.33.0
((minor < 29)) || cached etcd etcd
