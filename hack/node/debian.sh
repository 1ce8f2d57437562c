#!/bin/bash
# debian.sh SUITE TARGET PACKAGE...: installs a small Debian into a folder or an archive, from this host's package sources.
set -euo pipefail
suite=$1 target=$2 packages=${*:3}
sources=/etc/apt/sources.list.d/debian.sources
[[ -f $sources ]] || sources=/etc/apt/sources.list
work=$(mktemp -d) && trap 'rm -r "$work"' EXIT
sed "s/bookworm/$suite/g" "$sources" >"$work/${sources##*/}"
mmdebstrap --quiet --variant=minbase --dpkgopt='path-exclude=/usr/share/{doc,man,locale}/*' --include="${packages// /,}" \
  "$suite" "$target" "$work/${sources##*/}"
