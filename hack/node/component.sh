#!/bin/bash
# component.sh RELEASE IMAGE: writes to standard output an archive of the image that a node asks for under that name.
set -euo pipefail
bin=$LAB_CACHE/$1/bin parts=$LAB_CACHE/parts/bin minor=$(cut -d. -f2 <<<"$1")
image=$2 name=${2##*/} && name=${name%%:*}
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
root=$work/root

# put FILE...: copies programs into the image.
put() { install -D -t "$root/usr/local/bin" "$@" && put_libraries "$@"; }

# put_libraries FILE...: copies the loader and the libraries that the files need.
put_libraries() {
  local library
  for library in $(ldd /bin/true "$@" 2>/dev/null | grep -o '/[^ :]*\.so[^ :]*' | sort -u); do install -D "$library" "$root$library"; done
}

# wrap FILE LINE...: copies the program to /real, behind a script of these lines.
wrap() {
  put "$1" /bin/busybox && mkdir "$root/real" && mv "$root/usr/local/bin/$name" "$root/real"
  printf '%s\n' '#!/usr/local/bin/busybox sh' "${@:2}" | install /dev/stdin "$root/usr/local/bin/$name"
}

install -d -m 1777 "$root/tmp"
case $name in
  pause | provisioner) put "$LAB_CACHE/$name" ;;
  etcd) put "$LAB_CACHE/api/1.$minor/etcd" ;;
  coredns) # 1.8.4 refuses one directive of the oldest Corefiles and one of the newest.
    wrap "$parts/coredns" "busybox sed '/^ *upstream/d; /^ *disable /d' \$2 >/dev/shm/Corefile" \
      'exec /real/coredns -conf /dev/shm/Corefile' ;;
  kube-controller-manager) # The pod network needs no podCIDR, and the allocator holds up old releases' controllers for 10 s.
    wrap "$bin/$name" "exec /real/$name \"\$@\" --allocate-node-cidrs=false" ;;
  kube-proxy) # The backend of the engine that runs the node, which the node's entry point picks too.
    if [[ ${LAB_STOCK:-} ]]; then xtables="xtables-nft-multi"; else xtables="xtables-legacy-multi"; fi
    put "$bin/$name" "/usr/sbin/$xtables" /usr/sbin/conntrack
    (cd / && cp -a --parents usr/lib/*/xtables "$root")
    put_libraries /usr/lib/*/xtables/*.so
    for link in {iptables,ip6tables}{,-save,-restore}; do ln -s "$xtables" "$root/usr/local/bin/$link"; done ;;
  *) put "$bin/$name" ;;
esac

cd "$work"
tar -C root -cf layer.tar .
jq -n --arg name "$name" --arg arch "$(dpkg --print-architecture)" --arg layer "sha256:$(sha256sum layer.tar | cut -c-64)" '{
  os: "linux", architecture: $arch, config: {Env: ["PATH=/usr/local/bin"], Entrypoint: [$name]},
  rootfs: {type: "layers", diff_ids: [$layer]}}' >config.json
jq -n --arg image "$image" '[{Config: "config.json", RepoTags: [$image], Layers: ["layer.tar"]}]' >manifest.json
tar -c config.json layer.tar manifest.json
