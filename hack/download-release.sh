#!/bin/bash
# download-release.sh SERVER REPOSITORY REF FOLDER: if REF is a release's tag or its commit, puts that release's program
# in FOLDER and prints tag=TAG. For any other revision it does nothing, and the action compiles.
set -euo pipefail
server=$1 repository=$2 tag=$3 folder=$4
release='^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$'

if [[ $tag =~ ^[0-9a-f]{40}$ ]]; then
  tags=$(git ls-remote --tags "$server/$repository")
  while read -r commit name; do
    name=${name#refs/tags/}
    name=${name%'^{}'} # which marks the commit of an annotated tag
    if [[ $commit == "$3" && $name =~ $release ]]; then tag=$name; fi
  done <<<"$tags"
fi
[[ $tag =~ $release ]] || exit 0

case $RUNNER_OS/$RUNNER_ARCH in
  Linux/X64) platform=linux_amd64 ;;
  Linux/ARM64) platform=linux_arm64 ;;
  macOS/X64) platform=darwin_amd64 ;;
  macOS/ARM64) platform=darwin_arm64 ;;
  *) echo "Seatrial has no release for $RUNNER_OS on $RUNNER_ARCH" >&2; exit 1 ;;
esac
archive=seatrial_${tag}_$platform.tar.gz
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for file in checksums.txt "$archive"; do
  curl --fail --silent --show-error --location --retry 3 --max-time 300 --output "$work/$file" "$server/$repository/releases/download/$tag/$file" ||
    { echo "The release $tag of $repository does not give $file" >&2; exit 1; }
done
sum=$(cd "$work" && if [[ $RUNNER_OS == macOS ]]; then shasum -a 256 "$archive"; else sha256sum "$archive"; fi)
grep -qxF "$sum" "$work/checksums.txt" || { echo "$archive does not match the release's checksums.txt" >&2; exit 1; }
if command -v gh >/dev/null; then
  gh attestation verify "$work/$archive" --repo "$repository" >&2
else
  echo "This runner has no gh, so $archive is verified by its checksum and not by its provenance" >&2
fi

mkdir -p "$folder"
tar -xzf "$work/$archive" -C "$folder" seatrial
echo "tag=$tag"
