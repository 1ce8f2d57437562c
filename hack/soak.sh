#!/bin/bash
# soak.sh: runs the healthy sample in every scenario, once as usual and once on half the lab's CPU, and then the
# defects profile in two random orders. It fails on any false alarm, on over 1% of errors, or on a defect that was misjudged.
# K8S, SCENARIO and REPEAT set the size: by default 4 versions × 15 scenarios × 2 × 2.
set -euo pipefail
cd "$(dirname "$0")/.."
k8s=${K8S:-1.21,1.23,1.30,1.34} out=${OUT:-seatrial-out/soak}
command -v jq >/dev/null || { echo "soak: install jq" >&2; exit 3; }

# run NAME VERSIONS FLAG...: the verdicts are counted below, so only wrong usage ends the soak.
run() {
  rm -f "$out/$1/report.json"
  hack/on-engine.sh "$2" bin/seatrial run --images bin/images --out "$out/$1" "${@:3}" || [[ -f $out/$1/report.json ]]
}

healthy=("$k8s" --addon sample/default --k8s "$k8s" --scenario "${SCENARIO:-all}" --repeat "${REPEAT:-2}")
run usual "${healthy[@]}"
LAB_HALF_CPU=1 run starved "${healthy[@]}"
for seed in 1 2; do run defects-$seed 1.23,1.34 --profile defects --shuffle $seed; done

tally='[.cells[] | (.runs // [.verdict])[] | select(. != "not-applicable")]'
for name in usual starved defects-1 defects-2; do
  jq -r --arg name $name "$tally"' | "\($name): \(length) cells, " + (group_by(.) | map("\(length) \(.[0])") | join(", "))' "$out/$name/report.json"
done
jq -se "map($tally) | add | (index(\"fail\") | not) and (map(select(. == \"error\")) | length) * 100 <= length" "$out"/{usual,starved}/report.json >/dev/null
jq -se "map($tally) | add | all(. == \"pass\" or . == \"known\")" "$out"/defects-?/report.json >/dev/null
echo "soak: the targets are met"
