#!/bin/bash
# Runs shellcheck on each file in the repository whose first line names a shell.
set -euo pipefail
cd "$(dirname "$0")/.."
command -v shellcheck >/dev/null || { echo "lint: install shellcheck" >&2; exit 3; }

git grep --untracked -InE '^#!.*[/ ](ba)?sh( |$)' | awk -F: '$2 == 1 {print $1}' | tr '\n' '\0' | xargs -0 shellcheck
