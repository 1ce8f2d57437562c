# yaml-language-server: $schema=../schemas/addon.json
version: v1.21.1
chart:
  repo: https://charts.jetstack.io
  chart: cert-manager
  version: "{version}"
  builtFrom: {git: "https://github.com/cert-manager/cert-manager", ref: "{version}", dir: deploy/charts/cert-manager}
releaseName: cert-manager
namespace: cert-manager
kubernetes: 1.22+
values:
  crds: {enabled: true}

scenarioValues:
  replicas:
    replicaCount: 2
    webhook: {replicaCount: 2}
    cainjector: {replicaCount: 2}
  restricted:
    resources: &resources {requests: {cpu: 10m, memory: 32Mi}}
    webhook: {resources: *resources}
    cainjector: {resources: *resources}
    startupapicheck: {resources: *resources}

smoke:
  objects:
    - apiVersion: cert-manager.io/v1
      kind: Issuer
      metadata: {name: smoke}
      spec: {selfSigned: {}}
    - apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: smoke}
      spec:
        secretName: smoke
        dnsNames: [smoke.example.com]
        issuerRef: {name: smoke}
  expect:
    - apiVersion: cert-manager.io/v1
      kind: Certificate
      name: smoke
      where: object.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')

overrides:
  # A release that supports the cluster, by https://cert-manager.io/docs/releases/.
  - {when: {kubernetes: 1.15-1.17}, version: v1.5.3}
  - {when: {kubernetes: 1.18-1.23}, version: v1.7.2}
  - {when: {kubernetes: "1.24"}, version: v1.14.7}
  - {when: {kubernetes: 1.25-1.32}, version: v1.16.5}

  # The oldest Kubernetes that each release installs on.
  - {when: {version: "<1.12"}, kubernetes: 1.18+}
  - {when: {version: "<1.7"}, kubernetes: 1.16+}

  - when: {version: "<1.15"}
    values: {installCRDs: true, crds: {enabled: false}}
  # These are the published chart's defaults. The chart in git has v0.0.0 in their place.
  - when: {version: ">=1.15"}
    values:
      image: &image {tag: "{version}"}
      webhook: {image: *image}
      cainjector: {image: *image}
      acmesolver: {image: *image}
      startupapicheck: {image: *image}
