version: 1
does: Installs under another release name, in another namespace.
catches: A reference that is a literal while the object that it points to is templated.
passes: The same checks as in install hold.
needs: [chart]
steps:
  - install: {releaseName: trial, namespace: elsewhere}
  - expect: {checks: [installed]}
