version: 1
does: Installs the upgradeFrom release, empties its namespace, and installs the current release.
catches: Configuration of the old release that the new one neither replaces nor removes.
passes: The current release comes up, and every webhook and APIService answers.
needs: [upgradeFrom]
steps:
  - install: {release: previous}
  - expect: {checks: [installed]}
  - inject: namespace-emptied
  - install: {}
  - expect: {checks: [installed]}
