#!/bin/bash
# disk.sh FOLDER: makes the guest's kernel, initrd and root.img in FOLDER, unless they are there from the same recipe.
set -euo pipefail
guest=$1 here=$(dirname "$(realpath "$0")")
recipe=$(cd "$here" && find disk.sh files -type f | LC_ALL=C sort | xargs sha256sum | sha256sum)
[[ ! -f $guest/recipe || $(<"$guest/recipe") != "$recipe" ]] || exit 0

echo "vm: making the guest's disk in $guest" >&2
rm -rf "$guest" && mkdir "$guest"
root=$guest/root
"$here/../node/debian.sh" trixie "$root" \
  systemd systemd-sysv dbus dbus-user-session libpam-systemd udev kmod iproute2 iptables nftables procps jq linux-image-cloud-amd64 \
  docker.io docker-cli podman uidmap passt netavark aardvark-dns crun
cp -r "$here/files/." "$root"
chroot "$root" useradd --create-home --uid 1000 user
install -D /dev/null "$root/var/lib/systemd/linger/user"
systemctl --quiet --root "$root" enable job
systemctl --quiet --root "$root" disable docker containerd
systemctl --quiet --root "$root" mask serial-getty@ttyS0 getty@tty1
echo guest >"$root/etc/hostname"
echo '127.0.0.1 localhost guest' >"$root/etc/hosts"
echo 'nameserver 127.0.0.1' >"$root/etc/resolv.conf"

cp "$root"/boot/vmlinuz-* "$guest/vmlinuz"
cp "$root"/boot/initrd.img-* "$guest/initrd"
mke2fs -q -t ext4 -d "$root" "$guest/root.img" 24G >/dev/null
rm -r --one-file-system "$root"
echo "$recipe" >"$guest/recipe"
