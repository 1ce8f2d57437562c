version: 1
does: Installs on a cluster that has only IPv6 addresses.
catches: An address joined to a port without brackets, and a server that listens on IPv4 alone.
passes: The same checks as in install hold.
cluster: {ipFamily: ipv6}
steps:
  - install: {}
  - expect: {checks: [installed]}
