#!/bin/bash
# Runs the project's release of actionlint on its workflows, and on those that init writes.
set -euo pipefail
cd "$(dirname "$0")/.."
"$(hack/tool.sh actionlint 1.7.12 actionlint)" .github/workflows/*.yaml examples/ci/.github/workflows/*.yaml
