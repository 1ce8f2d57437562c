version: 1
group: basic
does: Installs the upgradeFrom release (or the same one), runs the smoke workload, upgrades, and rolls back where Helm can.
catches: A refused change, CRDs left at the old schema, lost objects, and a CA that no longer matches the certificate.
passes: The add-on is healthy after the upgrade and after the rollback, and its objects are still there.
steps:
  - install: {release: previous}
  - expect: {checks: [installed]}
  - upgrade: {}
  - expect: {checks: [upgraded, installed]}
  - rollback: {}
  - expect: {checks: [ready, stable, objects, webhooks, apiservices]}
