#!/bin/bash
# build.sh RECIPE ROW...: builds a node image from $LAB_CACHE for each ROW, and labels it with RECIPE.
# A ROW is RELEASE,KUBEADM,TOLD, as in versions.tsv. It runs in the sandbox.
set -euo pipefail
umask 022
recipe=$1 here=$(dirname "$(realpath "$0")")
# In the sandbox a node needs private copies of the kernel's log and settings. In the guest it gets the real ones.
[[ ${LAB_STOCK:-} ]] || wrapper='"/usr/local/bin/unprivileged", '
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT

base() {
  local context=$work/base log
  tar --delete ./dev <"$LAB_CACHE/$LAB_SUITE.tar" | docker import - localhost/lab/debian >/dev/null
  mkdir "$context"
  cp -r "$LAB_CACHE/kind-v0.33.0" "$here/Dockerfile" "$context"
  mv "$context/kind-v0.33.0" "$context/files"
  cp -r "$here/files" "$context"
  chmod -R u+w,a+rX "$context" && chmod a+x "$context"/files/{usr/local,kind}/bin/*
  log=$(DOCKER_BUILDKIT=0 docker build --network none --label "lab.recipe=$recipe" -t localhost/lab/base "$context" 2>&1) ||
    { echo "$log" >&2; exit 1; }
}

node() {
  local release kubeadm told tag box image images
  IFS=, read -r release kubeadm told <<<"$1"
  tag=localhost/lab/node:$(cut -d. -f1,2 <<<"$release")
  echo "lab: building $tag from Kubernetes $release" >&2
  images=$("$LAB_CACHE/$kubeadm/bin/kubeadm" config images list --kubernetes-version "v$told" 2>"$work/log") || { cat "$work/log" >&2; exit 1; }
  box=$(docker run -d --network none --privileged localhost/lab/base containerd)
  tar -ch -C "$LAB_CACHE/$kubeadm/bin" kubeadm -C "$LAB_CACHE/$release/bin" kubelet kubectl |
    docker exec -i "$box" tar -x -C /usr/bin
  for image in $images localhost/lab/provisioner:1; do
    "$here/component.sh" "$release" "$image" | docker exec -i "$box" ctr -n k8s.io images import - >/dev/null
  done
  docker exec -i "$box" bash -s "$told" "$(grep /pause: <<<"$images")" <"$here/configure.sh"
  docker kill "$box" >/dev/null
  docker commit -c "ENTRYPOINT [${wrapper:-}\"/usr/local/bin/entrypoint\", \"/sbin/init\"]" -c 'CMD []' \
    -c "LABEL lab.recipe=$recipe,$1" "$box" "$tag" >/dev/null
  docker rm "$box" >/dev/null
}

[[ $(docker images --quiet --filter "label=lab.recipe=$recipe" localhost/lab/base) ]] || base
for row in "${@:2}"; do node "$row"; done
docker image prune --force >/dev/null
