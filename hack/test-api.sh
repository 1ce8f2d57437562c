#!/bin/bash
# test-api.sh [GO TEST FLAG...]: runs the tests that need a real API server, Helm or kubectl, and fetches those programs.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! ${SEATRIAL_API_BINARIES:-} ]]; then
  export LAB_CACHE=${LAB_CACHE:-/var/tmp/lab-cache}
  LAB_API_ONLY=1 hack/node-image.sh 1.34
  export SEATRIAL_API_BINARIES="$LAB_CACHE/api/{minor}"
fi
SEATRIAL_TEST_HELM=$(hack/tool.sh kubernetes-helm 3.19.0 helm)
SEATRIAL_TEST_HELM4=$(hack/tool.sh kubernetes-helm 4.2.0 helm)
SEATRIAL_TEST_KUBECTL=$(hack/tool.sh kubernetes-client 1.34.3 kubectl)
export SEATRIAL_TEST_HELM SEATRIAL_TEST_HELM4 SEATRIAL_TEST_KUBECTL

exec go test -vet=off -tags e2e "$@" ./internal/run/... ./internal/install/... ./internal/explore
