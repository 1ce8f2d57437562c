version: 1
does: Breaks off the upgrade in its hooks and at the first workload, and rolls back. Then breaks it off again, and repeats it.
catches: A hook that is in the way of the next try or cannot run twice, and half an upgrade that cannot be undone.
passes: The add-on is healthy after the rollback and after the upgrade, and its objects are still there.
needs: [chart]
# Helm 4 applies a hook over one that is left, where Helm 3 stops.
installer: helm3
steps:
  - install: {release: previous}
  - expect: {checks: [installed]}
  - upgrade: {breakOff: true}
  - rollback: {}
  - expect: {checks: [ready, objects, webhooks, apiservices]}
  - upgrade: {breakOff: true}
  - upgrade: {}
  - expect: {checks: [upgraded, installed]}
