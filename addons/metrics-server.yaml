# yaml-language-server: $schema=../schemas/addon.json
# The version is the chart's, not the program's.
version: 3.13.1
chart:
  repo: https://kubernetes-sigs.github.io/metrics-server/
  chart: metrics-server
  version: "{semver}"
  builtFrom: {git: "https://github.com/kubernetes-sigs/metrics-server", ref: "{version}", dir: charts/metrics-server}
releaseName: metrics-server
namespace: metrics-server

scenarioValues:
  replicas: {replicas: 2}
  cluster-domain:
    tls: {clusterDomain: seatrial.test}

# A node has metrics only once its kubelet has been scraped.
expect:
  - {apiVersion: metrics.k8s.io/v1beta1, kind: NodeMetrics, where: "has(object.usage) && has(object.usage.cpu)"}

overrides:
  - {when: {version: ">=3.13"}, kubernetes: 1.31+}
  # The tag of a chart's release has a prefix that a commit or branch lacks.
  - when: {version: ">=3"}
    chart:
      repo: https://kubernetes-sigs.github.io/metrics-server/
      chart: metrics-server
      version: "{semver}"
      builtFrom: {git: "https://github.com/kubernetes-sigs/metrics-server", ref: "metrics-server-helm-chart-{semver}", dir: charts/metrics-server}
