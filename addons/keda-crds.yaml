# yaml-language-server: $schema=../schemas/addon.json
# KEDA's kinds, without its operator.
version: v2.17.1
manifests:
  - https://github.com/kedacore/keda/releases/download/{version}/keda-{semver}-crds.yaml
apply: server
kubernetes: 1.22+
