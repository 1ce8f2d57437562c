version: 1
group: basic
does: Installs the upgradeFrom release (or the same one), upgrades while it sends requests through the webhooks, applies the new release again, and rolls back where Helm can.
catches: A refused change, CRDs left at the old schema, lost objects, a CA that no longer matches the certificate, and requests that are refused meanwhile.
passes: The add-on is healthy after each step, its objects are still there, and nobody else's objects were refused. A failure under --reuse-values is a warning.
steps:
  - install: {release: previous}
  - expect: {checks: [installed]}
  - upgrade: {}
  - expect: {checks: [upgraded, installed]}
  - upgrade: {again: true}
  - expect: {checks: [upgraded, ready, objects, webhooks, apiservices]}
  - rollback: {}
  - expect: {checks: [ready, stable, objects, webhooks, apiservices]}
