#!/bin/bash
# plain.sh SCENARIO NODE_IMAGE ARCHIVE: one scenario of the basic group, with kind, Helm and kubectl.
# It watches new containers for 20 s, as Seatrial does. It has no smoke workload, and looks for no leftovers.
set -euo pipefail
name=bench-$$ chart=fixtures/sample/chart
KUBECONFIG=$(mktemp)
export KUBECONFIG HELM_NAMESPACE=sample-system
trap 'kind delete cluster --name "$name"; rm -f "$KUBECONFIG"' EXIT

k() { kubectl --namespace "$HELM_NAMESPACE" "$@"; }
put() { helm upgrade --install sample $chart --create-namespace --reset-values --wait "$@" && sleep 20; }

kind create cluster --name "$name" --image "$2"
kind load image-archive --name "$name" "$3"
case $1 in
  install) put ;;
  admission-down)
    put
    k scale deployment/sample-admission --replicas 0
    while [[ $(k get pods --output name) == *sample-admission* ]]; do sleep 1; done
    kubectl --namespace default create configmap everyday
    k scale deployment/sample-admission --replicas 1
    k rollout status deployment/sample-admission
    sleep 20
    ;;
  uninstall)
    put
    helm uninstall sample --wait
    put
    ;;
  upgrade)
    put --set scheduler.resources.requests.cpu=20m,webhooks.timeoutSeconds=8
    put
    helm rollback sample --wait
    sleep 20
    ;;
  *) echo "there is no script for $1" >&2 && exit 2 ;;
esac
