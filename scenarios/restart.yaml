version: 1
does: Kills all the add-on's pods, then restarts the API server.
catches: An add-on that only starts in the order of a first install, or that does not reconnect.
passes: The add-on comes back by itself. Exits before the API server is back do not count.
steps:
  - install: {}
  - expect: {checks: [installed]}
  - inject: pods-killed
  - inject: apiserver-restarted
  - expect: {checks: [installed]}
