#!/bin/bash
# sandbox.sh COMMAND...: runs COMMAND beside a private Docker engine that has no rights on this host.
# The engine runs in a user namespace, under CPU, memory and process limits, with no route out.
# COMMAND keeps the caller's files and joins only the engine's network. Needs root and cgroup v1.
set -euo pipefail
uid=100000 state=${LAB_STATE:-/var/tmp/lab-engine}
# Microseconds in 100,000, for each core. LAB_HALF_CPU plays a slow host.
if [[ ${LAB_HALF_CPU:-} ]]; then quota=42500; else quota=85000; fi
(($#)) || { echo "usage: $0 COMMAND..." >&2; exit 2; }

# PID 1 of the sandbox.
# shellcheck disable=SC2317 # run from its text, in the new namespaces
engine() {
  local state=$1 hierarchies=$2 name
  set -e
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  for name in $hierarchies; do
    mkdir "/sys/fs/cgroup/$name"
    case $name in
      unified) mount -t cgroup2 none /sys/fs/cgroup/unified ;;
      systemd) mount -t cgroup -o none,name=systemd cgroup /sys/fs/cgroup/systemd ;;
      *) mount -t cgroup -o "$name" cgroup "/sys/fs/cgroup/$name" ;;
    esac
  done
  mount -t tmpfs tmpfs /run
  mount -t tmpfs tmpfs /etc/docker

  # A privileged container is given every device that the engine sees, so show it harmless ones only.
  mkdir -p /run/dev/{pts,shm} /run/bin
  for name in null zero full random urandom tty; do
    touch "/run/dev/$name" && mount --bind "/dev/$name" "/run/dev/$name"
  done
  mount -t devpts -o newinstance,ptmxmode=666 devpts /run/dev/pts
  ln -s pts/ptmx /run/dev/ptmx
  ln -s /proc/self/fd /run/dev/fd
  mount --rbind /run/dev /dev

  # Given only a loopback resolver, Docker falls back to public ones: name an address of our own.
  # It answers "no such name" to everything. Silence would cost each look-up 5 s, and a boot makes several.
  ip link set lo up
  ip address add 192.0.2.53/32 dev lo
  echo 'nameserver 192.0.2.53' >/run/resolv.conf
  mount --bind /run/resolv.conf /etc/resolv.conf
  /usr/sbin/dnsmasq --conf-file=/dev/null --no-resolv --no-hosts --address=/#/ --listen-address=192.0.2.53 --bind-interfaces

  # The engine would restart the nodes that an earlier sandbox left behind.
  for name in "$state"/data/containers/*/hostconfig.json; do
    [[ ! -f $name ]] || sed -i 's/"RestartPolicy":{[^}]*}/"RestartPolicy":{"Name":"no"}/' "$name"
  done

  for name in iptables ip6tables; do ln -s /usr/sbin/xtables-legacy-multi "/run/bin/$name"; done
  exec env -i PATH=/run/bin:/usr/sbin:/usr/bin docker-init -- \
    dockerd --data-root "$state/data" -H "unix://$state/docker.sock" --group root --storage-driver overlay2
}

# Removes the cgroups on record, this sandbox's or a killed one's. Each stays busy until its last process has gone.
remove_cgroups() {
  local group
  [[ -f $state.cgroups ]] || return 0
  while read -r group; do
    for _ in {1..200}; do
      if [[ ! -d $group ]] || find "$group" -depth -type d -delete 2>/dev/null; then break; fi
      sleep 0.05
    done
  done <"$state.cgroups"
  rm "$state.cgroups"
}

# The limits sit below the caller's own cgroup, on one that the sandbox cannot write.
create_cgroups() {
  local name own group file
  while IFS=: read -r _ name own; do
    name=${name#name=} && name=${name:-unified}
    group=/sys/fs/cgroup/$name${own%/}/lab-$$
    echo "$group" >>"$state.cgroups"
    mkdir -p "$group/in"
    groups+=("$group") names+=("$name")
    case ,$name, in
      *,cpu,*) echo $(($(nproc) * quota)) >"$group/cpu.cfs_quota_us" ;;
      *,memory,*) echo 10G >"$group/memory.limit_in_bytes" ;;
      *,pids,*) echo 8000 >"$group/pids.max" ;;
      *,cpuset,*) for file in cpuset.{cpus,mems}; do tee "$group/in/$file" <<<"$(tee "$group/$file" <"$group/../$file")" >/dev/null; done ;;
    esac
    chown -R $uid:$uid "$group/in"
  done </proc/self/cgroup
}

# The engine has a session of its own, so that Ctrl-C leaves it running for COMMAND's clean-up.
start_engine() {
  local holder map group
  setsid unshare --user setpriv --pdeathsig KILL sleep infinity 9>&- &
  holder=$! && children+=("$holder") && disown
  until [[ $(readlink "/proc/$holder/ns/user") != "$(readlink /proc/$$/ns/user)" ]]; do sleep 0.02; done
  for map in uid_map gid_map; do echo "0 $uid 65536" >"/proc/$holder/$map"; done

  (
    for group in "${groups[@]}"; do echo $BASHPID >"$group/in/cgroup.procs"; done
    cd /
    exec setsid nsenter --user --target "$holder" setpriv --pdeathsig KILL \
      unshare --net --mount --uts --ipc --cgroup --pid --fork --kill-child --mount-proc \
      bash -c "$(declare -f engine); engine \"\$@\"" engine "$state" "${names[*]}"
  ) >"$state.log" 2>&1 9>&- &
  inside=$! && children+=("$inside") && disown

  local deadline=$((SECONDS + 60))
  until docker version >/dev/null 2>&1; do
    if ((SECONDS > deadline)) || ! kill -0 "$inside" 2>/dev/null; then
      echo "sandbox: the engine did not start. The end of $state.log:" >&2
      tail "$state.log" >&2
      exit 3
    fi
    sleep 0.05
  done
  docker ps --all --quiet | xargs --no-run-if-empty docker rm --force --volumes >/dev/null
}

# COMMAND has its own session too, so each signal reaches it once, whether it was sent to this script or to its
# whole group. A second one would tell COMMAND to give up its clean-up.
run() {
  local command signal signalled status
  setsid env --default-signal=INT,QUIT setpriv --pdeathsig KILL nsenter --net --target "$inside" "$@" <&0 9>&- &
  command=$!
  for signal in INT TERM HUP QUIT; do
    # shellcheck disable=SC2064 # each trap keeps its own signal's name
    trap "signalled=1; kill -$signal -- -$command 2>/dev/null || true" $signal
  done
  while :; do
    signalled='' status=0
    wait "$command" || status=$?
    [[ $signalled ]] || return $status
  done
}

groups=() names=() children=()
unset DOCKER_CONTEXT DOCKER_TLS_VERIFY
export DOCKER_HOST=unix://$state/docker.sock

mkdir -p /lib/modules /etc/docker # kind mounts the first; the engine may not create it
install -d -o $uid -g $uid "$state"
exec 9>"$state.lock"
flock -n 9 || { echo "sandbox: $state is in use, and one sandbox runs at a time" >&2; exit 3; }
remove_cgroups
trap 'kill -KILL "${children[@]}" 2>/dev/null || true; remove_cgroups' EXIT
create_cgroups
start_engine
run "$@"
