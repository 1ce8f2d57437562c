version: 1
does: Installs the chart, and then a second release of it with another name, in another namespace.
catches: An object outside the release's namespace whose name is the same in every release.
passes: Both releases are healthy side by side.
onlyWhenNamed: true
needs: [chart]
steps:
  - install: {}
  - expect: {checks: [ready, webhooks, apiservices]}
  - install: {releaseName: second, namespace: second-release}
  - expect: {checks: [ready, stable, webhooks, apiservices, services]}
