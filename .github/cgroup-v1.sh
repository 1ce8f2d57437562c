#!/bin/bash
# cgroup-v1.sh ARG...: does `seatrial run ARG...` on a copy of the working directory, in a Lima virtual machine with
# cgroup v1, and brings seatrial-out back. It is for a CI runner: the machine is left running.
set -euo pipefail
guest() { limactl shell --workdir / seatrial sudo "$@"; }

# AlmaLinux 8 still boots with cgroup v1.
limactl start --name seatrial --tty=false --plain --cpus "$(nproc)" --memory 10 template://almalinux-8
guest dnf config-manager --add-repo https://download.docker.com/linux/centos/docker-ce.repo
guest dnf install -qy docker-ce tar
guest modprobe -a ip_tables iptable_nat ip6_tables ip6table_nat
guest sysctl fs.inotify.max_user_instances=512 fs.inotify.max_user_watches=524288
guest systemctl start docker

tar -cC "$(dirname "$(command -v seatrial)")" seatrial | guest tar -xC /usr/bin
guest mkdir -p /project/seatrial-out
tar -c --exclude .git . | guest tar -xC /project

guest seatrial doctor
status=0
guest env --chdir /project seatrial run "$@" || status=$?
guest tar -cC /project seatrial-out | tar -x
exit "$status"
