#!/bin/bash
# firewalled.sh COMMAND...: in the guest, runs COMMAND behind a firewall that drops all input, as ufw does by default.
set -euo pipefail
[[ $HOSTNAME == guest && -f /job/engine ]] || { echo "This changes the host's firewall, so run it only through hack/vm.sh." >&2; exit 2; }
for tables in iptables ip6tables; do
  $tables -A INPUT -i lo -j ACCEPT
  $tables -A INPUT -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
  $tables -P INPUT DROP
done
exec "$@"
