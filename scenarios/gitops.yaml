version: 1
does: Renders without a cluster and applies the result, with hooks as ordered steps, as Argo CD does. Then does both again.
catches: Output that changes with each render, such as a certificate that only lookup keeps.
passes: The add-on is healthy after both rounds. A change that breaks nothing is a warning.
needs: [chart]
steps:
  - install: {via: gitops}
  - expect: {checks: [installed]}
  - upgrade: {}
  - expect: {checks: [installed]}
