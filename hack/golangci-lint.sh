#!/bin/bash
# golangci-lint.sh ARG...: runs the project's release of golangci-lint.
set -euo pipefail
program=$("$(dirname "$0")/tool.sh" golangci-lint 2.12.2 golangci-lint)
exec "$program" "$@"
