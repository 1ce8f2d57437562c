version: 1
group: basic
does: Scales what serves the add-on's webhooks to zero, then up again.
catches: A webhook that refuses other people's objects while it is down, or the pods that would bring it back.
passes: Everyday objects are accepted and their pods run during the outage, and the add-on recovers.
steps:
  - install: {}
  - expect: {checks: [installed]}
  - inject: admission-down
  - expect: {checks: [everyday]}
    continue: true
  - heal: admission-down
  - expect: {checks: [installed]}
