# yaml-language-server: $schema=../schemas/addon.json
# OpenShift's Route and SecurityContextConstraints, which nothing acts on here. The commit is on the branch release-4.20.
version: 05da40ea98557f8351483a39db3d0e7d9076bc8f
manifests:
  - https://raw.githubusercontent.com/openshift/api/{version}/route/v1/zz_generated.crd-manifests/routes.crd.yaml
  - https://raw.githubusercontent.com/openshift/api/{version}/security/v1/zz_generated.crd-manifests/0000_03_config-operator_01_securitycontextconstraints.crd.yaml
apply: server
kubernetes: 1.31+
