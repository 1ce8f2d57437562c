version: 1
does: Breaks off the install as it comes to the first workload, uninstalls what went in, and installs again.
catches: A delete hook that needs the whole install, and remains of half an install that break the next one.
passes: The uninstall finishes, only what is kept by convention remains, and the second install comes up.
# The install stops before its first workload, webhook configuration or APIService, or else before its last object.
# So a delete hook of a chart has its service account and its rights.
steps:
  - install: {breakOff: true}
  - uninstall: {}
  - expect: {checks: [removed]}
    continue: true
  - install: {}
  - expect: {checks: [installed]}
