version: 1
does: Installs on a cluster whose DNS domain is seatrial.test.
catches: A name that ends in cluster.local and that no value changes.
passes: The same checks as in install hold. An add-on with a value for the domain gives it under scenarioValues.
cluster: {domain: seatrial.test}
steps:
  - install: {}
  - expect: {checks: [installed]}
