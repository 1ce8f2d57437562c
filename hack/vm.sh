#!/bin/bash
# vm.sh ENGINE VERSIONS COMMAND...: runs COMMAND in a copy of the checkout, on an emulated Debian 13 with cgroup v2.
# ENGINE is docker or podman-rootless. It brings back COMMAND's status and seatrial-out/. docs/lab.md describes the guest.
set -euo pipefail
hack=$(dirname "$(realpath "$0")")
cd "$hack/.."

fail() { echo "vm: $2" >&2; exit "$1"; }

# Writes the job's disk: the checkout with its bin/, the node images, and what to run.
write_job() {
  local job=$work/job
  mkdir -p "$job"/{checkout,nodes}
  { git ls-files -z --cached --others --exclude-standard; [[ ! -d bin ]] || printf 'bin\0'; } |
    tar -c --null --files-from=- --ignore-failed-read | tar -x -C "$job/checkout"
  LAB_STOCK=1 LAB_STATE=$state/engine "$hack/lab.sh" "$versions" "$hack/vm/save-nodes.sh" "$job/nodes" "$minors" || exit
  echo "$engine" >"$job/engine"
  printf '%s\0' "$@" >"$job/command"
  mke2fs -q -t ext4 -d "$job" "$work/job.img" 16G >/dev/null
  rm -r "$job"
}

# The guest is told that its time stamp counter is faster than it is. So its clock runs slower, as its programs do.
boot() {
  local khz clock
  khz=$(awk '/MHz/ {printf "%d", $4 * 1000; exit}' /proc/cpuinfo)
  clock="tsc=reliable clocksource=tsc tsc_early_khz=$((khz * ${VM_SLOW:-4})) no_timer_check"
  setpriv --pdeathsig KILL qemu-system-x86_64 -machine q35,hpet=off -accel tcg,thread=multi,tb-size=1024 -cpu Nehalem -smp 2 -m 6G \
    -nic none -display none -monitor none -serial stdio -no-reboot -kernel "$guest/vmlinuz" -initrd "$guest/initrd" \
    -append "root=/dev/vda rw console=ttyS0 quiet loglevel=1 mitigations=off audit=0 apparmor=0 systemd.show_status=0 $clock" \
    -drive "file=$guest/root.img,format=raw,if=virtio,cache=unsafe" \
    -drive "file=$work/job.img,format=raw,if=virtio,cache=unsafe" </dev/null
}

read_job() { debugfs -R "$1" "$work/job.img" 2>/dev/null; }

(($# >= 3)) || fail 2 "usage: hack/vm.sh ENGINE VERSIONS COMMAND..., such as: hack/vm.sh docker 1.34 bin/seatrial doctor"
engine=$1 versions=$2
[[ $engine == docker || $engine == podman-rootless ]] || fail 2 "the engine is docker or podman-rootless, not \"$engine\""
minors=$("$hack/lab.sh" --list "$versions")
[[ $(uname -m) == x86_64 ]] || fail 3 "needs an amd64 host, whose programs the guest runs"
"$hack/apt-install.sh" e2fsprogs mmdebstrap qemu-system-x86 || fail 3 "could not install its Debian packages"

state=${VM_STATE:-/var/tmp/lab-vm}
mkdir -p "$state"
exec 8>"$state/lock"
flock -n 8 || fail 3 "$state is in use, and one guest runs at a time"
work=$state/run
rm -rf "$work" seatrial-out && mkdir "$work"
trap 'rm -rf "$work"' EXIT

guest=$state/guest
"$hack/vm/disk.sh" "$guest" || fail 3 "could not make the guest's disk"
write_job "${@:3}"
boot || fail 3 "the emulator failed"
read_job "rdump /checkout/seatrial-out ."
status=$(read_job "cat /status")
[[ $status ]] || fail 3 "the guest stopped before the command had ended"
exit "$status"
