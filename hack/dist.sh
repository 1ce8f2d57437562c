#!/bin/bash
# dist.sh: writes a static seatrial for each platform to an archive in dist/, and their checksums. PLATFORMS narrows them.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$(git describe --tags --always --dirty)
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT

rm -rf dist && mkdir dist
cp LICENSE README.md "$work"
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
  os=${platform%/*} arch=${platform#*/}
  archive=dist/seatrial_${version}_${os}_$arch.tar.gz
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags="-s -w -X github.com/seatrial/seatrial/internal/cli.stamp=$version" -o "$work/seatrial" ./cmd/seatrial
  tar -C "$work" -czf "$archive" seatrial LICENSE README.md
  echo "$archive"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >checksums.txt
