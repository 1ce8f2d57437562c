#!/bin/bash
# configure.sh RELEASE PAUSE_IMAGE: fits a node to its release. It runs in the image, once containerd has the components.
set -euo pipefail
release=$1 pause=$2 minor=$(cut -d. -f2 <<<"$1")

printf 'v%s' "$release" >/kind/version
sed -i "s#sandbox_image = .*#sandbox_image = \"$pause\"#" /etc/containerd/config.toml
# kind gives kubelets before 1.24 the cgroupfs driver.
((minor >= 24)) || sed -i 's/SystemdCgroup = true/SystemdCgroup = false/' /etc/containerd/config.toml
# The official images' helper pods are critical from 1.29.
((minor >= 29)) || sed -i /-priority=/d /kind/manifests/default-storage.yaml
if ((minor < 24)); then
  systemctl --quiet enable no-docker
  sed -i 's#^KUBELET_EXTRA_ARGS=#&--docker=unix:///run/no-docker.sock #' /etc/default/kubelet
fi

# The engine copies /var for each new node. Keep the components out of it, already unpacked:
# a boot then copies and unpacks nothing, and all nodes of a release share one copy in memory.
ctr -n k8s.io content prune references
mkdir /kind/layers
for snapshot in /var/lib/containerd/io.containerd.snapshotter.v1.overlayfs/snapshots/*; do
  mv "$snapshot/fs" "/kind/layers/${snapshot##*/}"
  ln -s "/kind/layers/${snapshot##*/}" "$snapshot/fs"
done
