version: 1
does: Breaks off the uninstall in its hooks, then at the first object, and then lets it finish.
catches: A delete hook that is in the way of the next try, or that fails once its work is done.
passes: The last uninstall finishes, and only what is kept by convention remains.
needs: [chart]
# Helm 4 applies a hook over one that is left, where Helm 3 stops.
installer: helm3
steps:
  - install: {}
  - expect: {checks: [ready, webhooks, apiservices]}
  - uninstall: {breakOff: true}
  - uninstall: {}
  - expect: {checks: [removed]}
