version: 1
does: Installs into a namespace that enforces the restricted Pod Security level and has a quota that demands requests.
catches: A pod, often a hook's or an init container's, that such a namespace refuses.
passes: The same checks as in install hold, and a small neighbour's pod is still accepted there.
kubernetes: 1.23+
steps:
  - apply:
      objects:
        - apiVersion: v1
          kind: Namespace
          metadata:
            name: "{namespace}"
            labels: {pod-security.kubernetes.io/enforce: restricted}
        - apiVersion: v1
          kind: ResourceQuota
          metadata: {name: requests}
          spec:
            hard: {requests.cpu: "1000", requests.memory: 1000Gi}
  - expect:
      refused:
        - object:
            apiVersion: v1
            kind: Pod
            metadata: {name: unrestricted}
            spec:
              containers: [{name: probe, image: "seatrial.local/probe:1"}]
          message: PodSecurity
        - object:
            apiVersion: v1
            kind: Pod
            metadata: {name: without-requests}
            spec:
              securityContext: &pod {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: probe
                  image: seatrial.local/probe:1
                  securityContext: &container {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          message: failed quota
  - install: {}
  - expect:
      checks: [installed]
      # A small neighbour in the same namespace, which a LimitRange of the add-on's must let in.
      accepted:
        - apiVersion: v1
          kind: Pod
          metadata: {name: neighbour}
          spec:
            securityContext: *pod
            containers:
              - name: probe
                image: seatrial.local/probe:1
                resources: {requests: {cpu: 10m, memory: 16Mi}}
                securityContext: *container
