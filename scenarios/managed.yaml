version: 1
does: Installs on a cluster that, like GKE, admits critical pods only where a quota covers them, and has a vendor's suffix on its version.
catches: A system priority class outside kube-system with no quota for it, and a version check that refuses a suffix.
passes: The same checks as in install hold.
kubernetes: 1.17+
cluster: {managed: true}
steps:
  - expect:
      refused:
        - object:
            apiVersion: v1
            kind: Pod
            metadata: {name: critical, namespace: default}
            spec:
              priorityClassName: system-cluster-critical
              containers: [{name: probe, image: "seatrial.local/probe:1"}]
          message: insufficient quota to match these scopes
  - install: {}
  - expect: {checks: [installed]}
