version: 1
does: Renders the chart and syncs it by Argo CD's rules, twice. Then compares the cluster with the render as Argo CD does.
catches: Output that changes with each render, such as a certificate that only lookup keeps, and fields that a webhook, a controller or the API server rewrites.
passes: The add-on is healthy after both syncs, and in sync after the second. A render that changes and breaks nothing is a warning.
needs: [chart]
steps:
  - install: {via: gitops}
  - expect: {checks: [installed]}
  - upgrade: {}
  - expect: {checks: [installed, synced]}
