#!/bin/bash
# Runs the project's release of actionlint on the workflows, and on those in docs/ci.md.
set -euo pipefail
cd "$(dirname "$0")/.."
program=$(hack/tool.sh actionlint 1.7.12 actionlint)
examples=$(mktemp -d) && trap 'rm -rf "$examples"' EXIT

awk -v dir="$examples" '/^```/ {file = ""} sub(/^# \.github\/workflows\//, "") {file = dir "/" $0; next} file {print >file}' docs/ci.md
"$program" .github/workflows/*.yaml "$examples"/*.yaml
