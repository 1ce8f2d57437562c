#!/bin/bash
# save-nodes.sh FOLDER MINORS: writes the node image of each minor as FOLDER/MINOR_ID.tar. It runs in the sandbox.
set -euo pipefail
for minor in $2; do
  image=localhost/lab/node:$minor
  id=$(docker image inspect --format '{{.Id}}' "$image")
  docker save --output "$1/${minor}_${id#sha256:}.tar" "$image"
done
chmod a+r "$1"/*
