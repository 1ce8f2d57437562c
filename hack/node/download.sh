#!/bin/bash
# download.sh RELEASE KUBEADM: fills $LAB_CACHE with all that build.sh needs for one row of versions.tsv,
# or with LAB_API_ONLY set, only with the programs of the api provider.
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
  "$(dirname "$0")/debian.sh" "$LAB_SUITE" "$1" \
    systemd containerd runc containernetworking-plugins iptables conntrack iproute2 ethtool kmod procps jq curl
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
if ((minor < 35)); then
  cached "$kubeadm" conda kubernetes-{server,node,client}="$kubeadm"
else
  cached "$kubeadm" "$(dirname "$0")/compile.sh" "$kubeadm"
fi
[[ $release == "$kubeadm" ]] || cached "$release" conda "kubernetes=$release"
cached parts conda etcd=3.4.16 coredns=1.8.4
# Old API servers die against etcd 3.6.
if ((minor < 29)); then store=parts/bin/etcd; else cached etcd etcd && store=etcd; fi
install -d "$LAB_CACHE/api/1.$minor"
ln -sf "$LAB_CACHE/$release/bin/kube-apiserver" "$LAB_CACHE/$store" "$LAB_CACHE/api/1.$minor"
[[ ! ${LAB_API_ONLY:-} ]] || exit 0
cached "$LAB_SUITE.tar" debian
cached pause pause
cached kind-v0.33.0 kind v0.33.0
