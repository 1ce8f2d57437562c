# yaml-language-server: $schema=../schemas/addon.json
# The standard channel of the Gateway API, with no controller.
version: v1.2.1
manifests:
  - https://github.com/kubernetes-sigs/gateway-api/releases/download/{version}/standard-install.yaml
apply: server
kubernetes: 1.25+
