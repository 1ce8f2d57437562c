# yaml-language-server: $schema=../schemas/addon.json
version: v0.17.0
chart:
  url: oci://registry.k8s.io/kueue/charts/kueue
  version: "{semver}"
  builtFrom: &git {git: "https://github.com/kubernetes-sigs/kueue", ref: "{version}", dir: charts/kueue}
releaseName: kueue
namespace: kueue-system
kubernetes: 1.29+

# It has to see each of these before it runs, to hold it back for its queue.
intercepts: [Pod, Deployment, StatefulSet, Job]

scenarioValues:
  replicas:
    controllerManager: {replicas: 2}
  cluster-domain: {kubernetesClusterDomain: seatrial.test}

# Kueue creates no queue of its own, so the smoke workload brings one.
smoke:
  pods: 1
  objects:
    - &flavor
      apiVersion: kueue.x-k8s.io/v1beta2
      kind: ResourceFlavor
      metadata: {name: smoke}
    - &clusterQueue
      apiVersion: kueue.x-k8s.io/v1beta2
      kind: ClusterQueue
      metadata: {name: smoke}
      spec:
        namespaceSelector: {}
        resourceGroups:
          - coveredResources: [cpu, memory]
            flavors:
              - name: smoke
                resources:
                  - {name: cpu, nominalQuota: "1"}
                  - {name: memory, nominalQuota: 1Gi}
    - &localQueue
      apiVersion: kueue.x-k8s.io/v1beta2
      kind: LocalQueue
      metadata: {name: smoke}
      spec: {clusterQueue: smoke}
    # The Job leaves suspend to Kueue, which sets it at creation and clears it at admission.
    - &job
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: smoke
        labels: {kueue.x-k8s.io/queue-name: smoke}
      spec:
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: probe
                image: seatrial.local/probe:1
                resources:
                  requests: {cpu: 20m, memory: 16Mi}
  expect:
    - &admitted
      apiVersion: kueue.x-k8s.io/v1beta2
      kind: Workload
      where: object.?status.?conditions.orValue([]).exists(c, c.type == 'Admitted' && c.status == 'True')

variants:
  kustomize:
    kustomize: {git: "https://github.com/kubernetes-sigs/kueue", ref: "{version}", dir: config/default}
    apply: server # Its CRDs are too large for the annotation that a client-side apply writes.
  cert-manager:
    requires: [cert-manager]
    # The chart's switch leaves Kueue's own certificate management on, which then crashes on cert-manager's read-only
    # files. Turning it off means replacing the whole configuration, which the chart holds as one string.
    values:
      enableCertManager: true
      managerConfig:
        controllerManagerConfigYaml: |
          apiVersion: config.kueue.x-k8s.io/v1beta2
          kind: Configuration
          internalCertManagement: {enable: false}
          leaderElection: {leaderElect: true}
          integrations: {frameworks: [batch/job, pod, deployment, statefulset]}
    overrides:
      - when: {version: "<0.15"}
        values:
          managerConfig:
            controllerManagerConfigYaml: |
              apiVersion: config.kueue.x-k8s.io/v1beta1
              kind: Configuration
              internalCertManagement: {enable: false}
              integrations: {frameworks: [batch/job]}

overrides:
  # The two commits lie on either side of the fix for kubernetes-sigs/kueue#1459.
  - when:
      version: ["<0.15", a68c95860549a85061ae53db73d32de4df3c3446, b83b2448fbfb8ad263724ee53277081955d2735a]
    kubernetes: 1.22+
    smoke:
      pods: 1
      objects:
        - {<<: *flavor, apiVersion: kueue.x-k8s.io/v1beta1}
        - {<<: *clusterQueue, apiVersion: kueue.x-k8s.io/v1beta1}
        - {<<: *localQueue, apiVersion: kueue.x-k8s.io/v1beta1}
        - *job
      expect:
        - {<<: *admitted, apiVersion: kueue.x-k8s.io/v1beta1}
  - when: {version: "<0.11"}
    chart: *git
