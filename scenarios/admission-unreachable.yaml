version: 1
does: Makes the API server's calls to the webhooks hang, as behind a firewall, and restarts the add-on's other pods.
catches: A program that exits when a request through its own webhook times out.
passes: Nothing crashloops for three webhook timeouts and more, and the add-on recovers.
steps:
  - install: {}
  - expect: {checks: [installed]}
  - inject: admission-unreachable
  - expect: {checks: [stable], throughout: 15s, webhookTimeouts: 3}
  - heal: admission-unreachable
  - expect: {checks: [installed]}
