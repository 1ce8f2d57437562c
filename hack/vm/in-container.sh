#!/bin/bash
# in-container.sh COMMAND...: in the guest, runs COMMAND in a container that has the engine's socket and no network, as a CI job does.
set -euo pipefail
image=$(docker images --format '{{.Repository}}:{{.Tag}}' localhost/lab/node | head -1)
exec docker run --rm --network none --entrypoint '' --env SEATRIAL_NODE_IMAGE --env SEATRIAL_OFFLINE \
  --volume /var/run/docker.sock:/var/run/docker.sock --volume /usr/bin/docker:/usr/bin/docker:ro \
  --volume "$PWD:/checkout" --workdir /checkout "$image" "$@"
