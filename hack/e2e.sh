#!/bin/bash
# e2e.sh: runs the suite that `make e2e` has built.
set -euo pipefail
cd "$(dirname "$0")/.."
suite=(bin/e2e.test -test.v -test.timeout=0 -ginkgo.timeout=24h)

for name in MATRIX PROFILE K8S ADDON SCENARIO IMAGES MIRROR PARALLEL OUT; do
  [[ ${!name:-} ]] || unset "$name"
done

plan=$(bin/seatrial plan ${MATRIX:+-f "$MATRIX"} ${PROFILE:+--profile "$PROFILE"} \
  ${K8S:+--k8s "$K8S"} ${ADDON:+--addon "$ADDON"} ${SCENARIO:+--scenario "$SCENARIO"})
# A cell of cluster-upgrade starts on the minor before its own.
versions=$(awk '$2 ~ /^v1\./ && !/\(not applicable/ {
  split($2, part, "."); print "1." part[2]; if ($3 == "cluster-upgrade") print "1." (part[2] - 1)
}' <<<"$plan" | sort -u | paste -sd, -)

# Where no cell applies, no cluster starts.
[[ $versions ]] || exec "${suite[@]}"
exec hack/on-engine.sh "$versions" "${suite[@]}"
