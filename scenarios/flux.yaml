version: 1
does: Installs the chart as Flux's helm-controller does, and applies it again.
catches: A duplicate key or object, a chart version in a label or an image tag where the digest's "+" is not allowed, and a wait that never ends.
passes: The add-on is healthy after both steps.
needs: [chart]
kubernetes: 1.22+
steps:
  - install: {via: flux}
  - expect: {checks: [installed]}
  - upgrade: {}
  - expect: {checks: [ready, objects, webhooks, apiservices]}
