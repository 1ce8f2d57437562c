version: 1
group: basic
does: Runs and deletes the smoke workload, removes the add-on, compares the cluster with its state before, and installs again.
catches: An uninstall that hangs, objects that outlive it, and remains that break the next install.
passes: Only what is kept by convention remains, discovery and namespace deletion work, and the second install comes up.
steps:
  - install: {}
  - expect: {checks: [installed]}
  - uninstall: {}
  - expect: {checks: [removed]}
    continue: true
  - install: {}
  - expect: {checks: [installed]}
