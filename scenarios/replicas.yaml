version: 1
does: Runs two replicas on two nodes, then drains the node of the leader.
catches: Leader election without the right to it, replicas that disagree on a certificate, and a failover that never happens.
passes: The add-on is healthy with two replicas, and again on the node that is left.
needs: [values]
valuesHint: set each of its workloads to two replicas
cluster: {nodes: 2}
steps:
  - install: {}
  - expect: {checks: [installed]}
  - inject: node-drained
  - expect: {checks: [objects, webhooks, apiservices, smoke]}
  - heal: node-drained
  - expect: {checks: [installed]}
