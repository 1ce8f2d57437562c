# yaml-language-server: $schema=../schemas/addon.json
# The operator's manifests have no releases, so the version is a commit.
version: a6b2fb289e14596987f99e4029a569a5e37a38b8
manifests:
  - https://raw.githubusercontent.com/apache/hugegraph-computer/{version}/computer/computer-k8s-operator/manifest/hugegraph-computer-crd.v1.yaml
  - https://raw.githubusercontent.com/apache/hugegraph-computer/{version}/computer/computer-k8s-operator/manifest/hugegraph-computer-operator.yaml
namespace: hugegraph-computer-operator-system
requires: [cert-manager]

expect:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    name: hugegraphcomputerjobs.operator.hugegraph.apache.org

overrides:
  # At this commit the operator's folder is at the top of the repository.
  - when: {version: 1c60eeef9b86f25d0a209553ebf13b1af45987e0}
    manifests:
      - https://raw.githubusercontent.com/apache/hugegraph-computer/{version}/computer-k8s-operator/manifest/hugegraph-computer-crd.v1.yaml
      - https://raw.githubusercontent.com/apache/hugegraph-computer/{version}/computer-k8s-operator/manifest/hugegraph-computer-operator.yaml
