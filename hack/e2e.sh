#!/bin/bash
# e2e.sh: runs the suite that `make e2e` has built, on this host's engine or else in the lab.
set -euo pipefail
cd "$(dirname "$0")/.."
suite=(bin/e2e.test -test.v -test.timeout=0 -ginkgo.timeout=24h)

for name in MATRIX PROFILE K8S ADDON SCENARIO IMAGES MIRROR PARALLEL OUT; do
  [[ ${!name:-} ]] || unset "$name"
done

for engine in docker podman; do
  if "$engine" info >/dev/null 2>&1; then exec "${suite[@]}"; fi
done

if ((EUID != 0)) || ! grep -qsx ID=debian /etc/os-release; then
  echo "e2e: no container engine answers. Install Docker or podman, and check that 'docker info' or 'podman info' works." >&2
  echo "e2e: root on Debian needs neither: see docs/lab.md." >&2
  exit 3
fi

echo "e2e: no container engine answers, so the suite runs in the lab (docs/lab.md)." >&2
plan=$(bin/seatrial plan --format json ${MATRIX:+-f "$MATRIX"} ${PROFILE:+--profile "$PROFILE"} \
  ${K8S:+--k8s "$K8S"} ${ADDON:+--addon "$ADDON"} ${SCENARIO:+--scenario "$SCENARIO"})
hack/apt-install.sh jq
versions=$(jq -r '[.cells[]? | select((.notApplicable // "") == "") | .kubernetes] | unique | join(",")' <<<"$plan")

# Where no cell applies, no cluster starts.
[[ $versions ]] || exec "${suite[@]}"
exec hack/lab.sh "$versions" "${suite[@]}"
