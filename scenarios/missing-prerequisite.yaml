version: 1
does: Installs without each prerequisite in turn, then adds it and installs again.
catches: A half-finished install that breaks the cluster, or that cannot be completed.
passes: Everyday objects work although the install may be refused, and the second install comes up.
needs: [requires]
forEach: prerequisite
steps:
  - install: {withhold: true}
  - expect: {checks: [everyday]}
    continue: true
  - install: {}
  - expect: {checks: [installed]}
