#!/bin/bash
# tool.sh PACKAGE VERSION PROGRAM: prints the path of PROGRAM from that release of a conda-forge package, which it
# keeps in the user's cache folder. Without micromamba to fetch that, it prints the one on PATH.
set -euo pipefail
package=$1 version=$2 program=$3
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/seatrial-tools/$package-$version

if [[ -x $prefix/bin/$program ]]; then
  echo "$prefix/bin/$program"
elif command -v micromamba >/dev/null; then
  echo "Installing $package $version in $prefix" >&2
  rm -rf "$prefix"
  micromamba create -qy -p "$prefix" --override-channels -c conda-forge --no-deps "$package=$version" >/dev/null
  echo "$prefix/bin/$program"
elif ! command -v "$program"; then
  echo "Install $program $version, or micromamba, with which this script fetches it" >&2
  exit 3
fi
