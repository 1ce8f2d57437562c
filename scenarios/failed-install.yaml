version: 1
does: Breaks off the install as it comes to the first workload, uninstalls what went in, and installs again.
catches: A delete hook that needs the whole install, and remains of half an install that break the next one.
passes: The uninstall finishes, only what is kept by convention remains, and the second install comes up.
steps:
  - install: {breakOff: true}
  - uninstall: {}
  - expect: {checks: [removed]}
    continue: true
  - install: {}
  - expect: {checks: [installed]}
