#!/bin/bash
# soak.sh: looks for false alarms. PART picks among its runs, with commas between them:
#   starved  the healthy sample in every scenario, twice, on half the lab's CPU: about 40 cells (the default)
#   usual    the same on all of it
#   defects  the defects profile in a random order
# It fails on any verdict but pass and known. K8S, SCENARIO and REPEAT set the size of the first two, and SEED the order.
set -euo pipefail
cd "$(dirname "$0")/.."
k8s=${K8S:-1.34} out=${OUT:-seatrial-out/soak} parts=${PART:-starved}
command -v jq >/dev/null || { echo "soak: install jq" >&2; exit 3; }

# run NAME VERSIONS FLAG...: prints how many runs of cells had each verdict.
run() {
  local report=$out/$1/report.json verdicts='[.cells[] | (.runs // [.verdict])[] | select(. != "not-applicable")]'
  rm -f "$report"
  hack/on-engine.sh "$2" bin/seatrial run --images bin/images --out "$out/$1" "${@:3}" || [[ -f $report ]]
  jq -r --arg name "$1" "$verdicts"' | "\($name): \(length) cells, " + (group_by(.) | map("\(length) \(.[0])") | join(", "))' "$report"
  jq -e "$verdicts"' | length > 0 and all(. == "pass" or . == "known")' "$report" >/dev/null
}

# A cell of cluster-upgrade starts on the minor before its own.
nodes=$(hack/lab.sh --list "$k8s" | tr ' ' '\n' | awk -F. '{print "1." $2 - 1; print}' | paste -sd,)
healthy=("$nodes" --addon sample/default --k8s "$k8s" --scenario "${SCENARIO:-all}" --repeat "${REPEAT:-2}")
for part in ${parts//,/ }; do
  case $part in
    starved) LAB_HALF_CPU=1 run starved "${healthy[@]}" ;;
    usual) run usual "${healthy[@]}" ;;
    defects) run defects 1.23,1.33,1.34 --profile defects --shuffle "${SEED:-$((RANDOM + 1))}" ;;
    *) echo "soak: there is no part $part" >&2 && exit 2 ;;
  esac
done
echo "soak: no false alarm, and no error"
