#!/bin/sh
# Brings internal/versions/releases.tsv up to date with kind's release notes.
# It reads GitHub's JSON list of kind's releases from standard input, and fetches it where there is none.
set -eu
cd "$(dirname "$0")/.."

releases=
[ -t 0 ] || releases=$(cat)
if [ -z "$releases" ]; then
  path='repos/kubernetes-sigs/kind/releases?per_page=100'
  if command -v gh >/dev/null && gh auth status >/dev/null 2>&1; then
    releases=$(gh api --paginate "$path")
  else
    releases=$(curl --fail --silent --show-error --location --max-time 60 "https://api.github.com/$path")
  fi
fi
printf '%s\n' "$releases" | go run ./hack/versions internal/versions/releases.tsv
