#!/bin/bash
# bench.sh: runs the benchmark that `make bench` has built, with the programs that it compares Seatrial with.
set -euo pipefail
cd "$(dirname "$0")/.."
k8s=${K8S:-1.34}
ct=$(hack/tool.sh chart-testing 3.14.0 ct)
helm=$(hack/tool.sh kubernetes-helm 3.19.0 helm)
kubectl=$(hack/tool.sh kubernetes-client 1.34.3 kubectl)
export PATH=$PWD/bin/tools:${ct%/*}:${helm%/*}:${kubectl%/*}:$PATH
exec hack/on-engine.sh "$k8s" bin/bench -k8s "$k8s" -part "${PART:-}"
