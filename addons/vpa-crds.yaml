# yaml-language-server: $schema=../schemas/addon.json
# The VerticalPodAutoscaler's kinds, without its controllers.
version: v1.5.1
manifests:
  - https://raw.githubusercontent.com/kubernetes/autoscaler/vertical-pod-autoscaler-{semver}/vertical-pod-autoscaler/deploy/vpa-v1-crd-gen.yaml
apply: server
kubernetes: 1.25+
