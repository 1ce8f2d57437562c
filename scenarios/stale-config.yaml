version: 1
does: Deletes the add-on's namespace, so that its webhook configurations and APIServices stay, deletes the smoke workload, and installs again.
catches: A namespace that never goes, and old configuration that blocks the new install or still points at a dead Service or an old CA.
passes: Namespaces can be deleted while the add-on is gone, the second install comes up, and every webhook and APIService answers.
steps:
  - install: {}
  - expect: {checks: [installed]}
  - inject: namespace-deleted
  - expect: {checks: [deleted]}
  - delete: {smoke: true, namespaces: true}
  - expect: {checks: [deleted]}
  # What the add-on has in a namespace that was there before it, such as kube-system.
  - inject: namespace-emptied
  - install: {}
  - expect: {checks: [installed]}
