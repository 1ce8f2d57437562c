version: 1
does: Installs on the minor before, moves the control plane to the cell's minor under the running add-on, then upgrades and uninstalls the release.
catches: A removed API in the release that Helm has stored, and a program that chose its APIs when it started.
passes: The add-on is healthy on the new control plane and after its own upgrade, and it leaves cleanly.
steps:
  - install: {}
  - expect: {checks: [installed]}
  - inject: cluster-upgraded
  - expect: {checks: [installed]}
  # A client that has lost its API comes back to it only after a back-off.
  - expect: {checks: [stable], throughout: 20s}
  - upgrade: {}
  - expect: {checks: [ready, stable, objects, webhooks, apiservices]}
  - uninstall: {}
  - expect: {checks: [removed]}
