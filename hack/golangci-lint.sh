#!/bin/bash
# golangci-lint.sh ARG...: runs the project's release of golangci-lint, which it keeps in the user's cache folder.
# Without micromamba to fetch that, it runs the one on PATH.
set -euo pipefail
version=2.12.2
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/seatrial-tools/golangci-lint-$version

if [[ ! -x $prefix/bin/golangci-lint ]]; then
  if command -v micromamba >/dev/null; then
    echo "Installing golangci-lint $version in $prefix" >&2
    rm -rf "$prefix"
    micromamba create -qy -p "$prefix" --override-channels -c conda-forge --no-deps "golangci-lint=$version" >/dev/null
  elif command -v golangci-lint >/dev/null; then
    exec golangci-lint "$@"
  else
    echo "lint: install golangci-lint $version, or micromamba, with which this script fetches it" >&2
    exit 3
  fi
fi
exec "$prefix/bin/golangci-lint" "$@"
