version: 1
does: Reboots the nodes, so that /run is empty, the disk is kept and everything starts in any order.
catches: State on the disk that refers to what a reboot takes away, and an add-on that only starts in the order of a first install.
passes: The add-on comes back by itself. Exits before the cluster's own pods are back do not count.
steps:
  - install: {}
  - expect: {checks: [installed]}
  - inject: node-rebooted
  - expect: {checks: [installed]}
