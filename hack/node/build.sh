#!/bin/bash
# build.sh RECIPE RELEASE...: builds a node image for each release from $LAB_CACHE, and labels it with RECIPE.
# It runs in the sandbox.
set -euo pipefail
umask 022
recipe=$1 here=$(dirname "$(realpath "$0")")
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT

base() {
  local context=$work/base log
  tar --delete ./dev <"$LAB_CACHE/debian.tar" | docker import - localhost/lab/debian >/dev/null
  mkdir "$context"
  cp -r "$LAB_CACHE/kind-v0.33.0" "$here/Dockerfile" "$context"
  mv "$context/kind-v0.33.0" "$context/files"
  cp -r "$here/files" "$context"
  chmod -R u+w,a+rX "$context" && chmod a+x "$context"/files/{usr/local,kind}/bin/*
  log=$(DOCKER_BUILDKIT=0 docker build --network none --label "lab.recipe=$recipe" -t localhost/lab/base "$context" 2>&1) ||
    { echo "$log" >&2; exit 1; }
}

node() {
  local release=$1 bin=$LAB_CACHE/$1/bin box image images
  images=$("$bin/kubeadm" config images list --kubernetes-version "v$release" 2>"$work/log") || { cat "$work/log" >&2; exit 1; }
  box=$(docker run -d --network none --privileged localhost/lab/base containerd)
  tar -C "$bin" --hard-dereference -ch kubeadm kubelet kubectl | docker exec -i "$box" tar -x -C /usr/bin
  for image in $images; do
    "$here/component.sh" "$release" "$image" | docker exec -i "$box" ctr -n k8s.io images import - >/dev/null
  done
  docker exec -i "$box" bash -s "$release" "$(grep /pause: <<<"$images")" <"$here/configure.sh"
  docker kill "$box" >/dev/null
  docker commit -c 'ENTRYPOINT ["/usr/local/bin/unprivileged", "/usr/local/bin/entrypoint", "/sbin/init"]' -c 'CMD []' \
    -c "LABEL lab.recipe=$recipe-$release" "$box" "localhost/lab/node:${release%.*}" >/dev/null
  docker rm "$box" >/dev/null
}

[[ $(docker images --quiet --filter "label=lab.recipe=$recipe" localhost/lab/base) ]] || base
for release in "${@:2}"; do
  echo "lab: building localhost/lab/node:${release%.*} from Kubernetes $release" >&2
  node "$release"
done
docker image prune --force >/dev/null
