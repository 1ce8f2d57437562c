version: 1
does: Installs on a cluster that, like GKE, admits critical pods only where a quota covers them, and has a vendor's suffix on its version.
catches: A system priority class outside kube-system with no quota for it, and a version check that refuses a suffix.
passes: The same checks as in install hold.
kubernetes: 1.17+
# The quota rule is the API server's limitedResources: https://kubernetes.io/docs/concepts/policy/resource-quotas/
# GKE has it on: https://github.com/fluxcd/flux2/pull/3879
# The suffix, -gke.1000, is only in the version that the installer reads. Pods and a command see the plain one.
# https://cloud.google.com/kubernetes-engine/versioning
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
