version: 1
does: Removes the add-on while the smoke workload is still there, then deletes that workload and the add-on's namespace, and installs again.
catches: Finalizers that outlive the controller that would clear them.
passes: The uninstall finishes, only what is kept by convention remains, all that is deleted goes, and the second install comes up.
needs: [smoke]
steps:
  - install: {}
  - expect: {checks: [installed]}
  - uninstall: {inUse: true}
  - expect: {checks: [removed]}
  - delete: {smoke: true, namespaces: true}
  - expect: {checks: [deleted]}
  - install: {}
  - expect: {checks: [installed]}
