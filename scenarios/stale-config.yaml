version: 1
does: Empties the add-on's namespace, so that its webhook configurations and APIServices stay, and installs again.
catches: Old configuration that blocks the new install, or still points at a dead Service or an old CA.
passes: The second install comes up, and every webhook and APIService answers.
steps:
  - install: {}
  - expect: {checks: [installed]}
  - inject: namespace-emptied
  - install: {}
  - expect: {checks: [installed]}
