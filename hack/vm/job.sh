#!/bin/bash
# Runs in the guest: starts the engine, gives it the node images that it lacks, and runs the command.
set -euo pipefail
cd /job/checkout

# The guest has no network device, and both engines want a default route. This one leads nowhere.
ip link add nowhere type dummy
ip address add 192.0.2.2/24 dev nowhere
ip link set nowhere up
ip route add default via 192.0.2.1

as=()
if [[ $(</job/engine) == docker ]]; then
  engine=docker
  systemctl start docker
else
  engine=podman
  chown -R user: .
  as=(setpriv --reuid user --regid user --init-groups env USER=user HOME=/home/user XDG_RUNTIME_DIR=/run/user/1000
    systemd-run --quiet --user --scope --property Delegate=yes env KIND_EXPERIMENTAL_PROVIDER=podman)
fi

# An interrupted run leaves its nodes on the disk.
"${as[@]}" $engine ps --all --quiet | xargs --no-run-if-empty "${as[@]}" $engine rm --force --volumes >/dev/null
for archive in /job/nodes/*.tar; do
  IFS=_ read -r minor id <<<"$(basename "$archive" .tar)"
  present=$("${as[@]}" $engine image inspect --format '{{.Id}}' "localhost/lab/node:$minor" 2>/dev/null || true)
  [[ ${present#sha256:} == "$id" ]] || "${as[@]}" $engine load --quiet --input "$archive"
done

export SEATRIAL_NODE_IMAGE='localhost/lab/node:{minor}' SEATRIAL_OFFLINE=true
mapfile -d '' command </job/command
status=0
"${as[@]}" "${command[@]}" 2>&1 | cat || status=$?
echo $status >/job/status
