#!/bin/bash
# on-engine.sh VERSIONS COMMAND...: runs COMMAND beside this host's container engine, or else in the lab with VERSIONS.
set -euo pipefail

for engine in docker podman; do
  if "$engine" info >/dev/null 2>&1; then exec "${@:2}"; fi
done

if ((EUID != 0)) || ! grep -qsx ID=debian /etc/os-release; then
  echo "No container engine answers. Install Docker or podman, and check that 'docker info' or 'podman info' works." >&2
  echo "Root on Debian needs neither: see docs/lab.md." >&2
  exit 3
fi

echo "No container engine answers, so this runs in the lab (docs/lab.md)." >&2
exec "$(dirname "$0")/lab.sh" "$@"
