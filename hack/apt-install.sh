#!/bin/bash
# apt-install.sh PACKAGE...: installs those of the Debian packages that are missing, and starts none of their services.
set -euo pipefail

installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
missing=()
for package; do grep -qxF "installed $package" <<<"$installed" || missing+=("$package"); done
((${#missing[@]})) || exit 0

# Otherwise docker.io would start an engine with the host's rights.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
  trap 'rm -f "$policy"' EXIT
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$policy"
fi

echo "Installing ${missing[*]}" >&2
apt-get update -qq >&2
DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${missing[@]}" </dev/null >/dev/null
