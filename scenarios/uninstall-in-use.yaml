version: 1
does: Removes the add-on while the smoke workload is still there, and installs again.
catches: Finalizers that outlive the controller that would clear them.
passes: The uninstall finishes, only what is kept by convention remains, and the second install comes up.
needs: [smoke]
steps:
  - install: {}
  - expect: {checks: [installed]}
  - uninstall: {inUse: true}
  - expect: {checks: [removed]}
  - install: {}
  - expect: {checks: [installed]}
