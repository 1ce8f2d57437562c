#!/bin/bash
# node-image.sh MINOR...: gives the sandbox's engine localhost/lab/node:MINOR, a stand-in for kindest/node.
# An image is built only if it is absent or its recipe, the folder node/, has changed.
# lab.sh installs what this needs, and sets LAB_CACHE.
set -euo pipefail
hack=$(dirname "$(realpath "$0")")
store=${LAB_STATE:-/var/tmp/lab-engine}/data/image/overlay2

# LAB_STOCK makes the nodes for vm.sh's guest.
if [[ ${LAB_STOCK:-} ]]; then export LAB_SUITE=trixie; else export LAB_SUITE=bookworm; fi

# The table is left out, so that a new row rebuilds nothing. Each image's label holds its own row.
recipe=$(cd "$hack/node" && find . -type f ! -name versions.tsv | LC_ALL=C sort | xargs sha256sum | sha256sum | cut -c-12)

# label MINOR: the recipe of the present image. It is read from the engine's files, which saves starting the engine.
label() {
  local id
  id=$(jq -r --arg tag "localhost/lab/node:$1" '.Repositories["localhost/lab/node"][$tag]' "$store/repositories.json") &&
    jq -r '.config.Labels["lab.recipe"]' "$store/imagedb/content/${id/://}"
} 2>/dev/null

stale=()
for minor in $(printf '%s\n' "$@" | awk '!seen[$0]++'); do
  read -r _ release kubeadm told < <(awk -v minor="$minor" '$1 == minor ""' "$hack/node/versions.tsv") ||
    { echo "node-image: $minor is not in hack/node/versions.tsv" >&2; exit 2; }
  row=$release,${kubeadm:-$release},${told:-$release}
  "$hack/node/download.sh" "$release" "${kubeadm:-$release}"
  [[ ${LAB_API_ONLY:-} || $(label "$minor") == "$recipe,$row" ]] || stale+=("$row")
done
((${#stale[@]})) || exit 0
CGO_ENABLED=0 go -C "$hack" build -trimpath -ldflags='-s -w' -o "$LAB_CACHE/provisioner" ./node/provisioner
exec "$hack/sandbox.sh" "$hack/node/build.sh" "$recipe" "${stale[@]}"
