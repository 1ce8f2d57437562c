#!/bin/bash
# Runs in a node, and writes a tar of what probe.sh needs: its programs and their libraries.
set -euo pipefail

programs=(/bin/bash /bin/sleep)
# A node image without curl still gives a probe that sleeps.
if [[ -x /usr/bin/curl ]]; then programs+=(/usr/bin/curl); fi

# Before 2.34, glibc loads its name resolvers at run time, so ldd does not list them.
libc=$(ldd /bin/bash | grep -o '/[^ ]*/libc\.so[^ ]*')
shopt -s nullglob
programs+=("${libc%/*}"/libnss_{dns,files}.so.[2])

{
  printf '%s\n' "${programs[@]}"
  ldd "${programs[@]}" | grep -oP '/\S+(?= \(0x)'
} | cut -c2- | sort -u | tar --create --file=- --dereference --directory=/ --files-from=-
