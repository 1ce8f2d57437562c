- Addon: files
  Current:
    Manifests:
    - Path: ./pod.yaml
    - URL: https://example.com/install.yaml
    Name: files
    Smoke:
      Apply: ./pod.yaml
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
    Timeout: 180000000000
  Kubernetes: "1.23"
  Older:
    Manifests:
    - Path: ./previous
    Name: files
    Smoke:
      Apply: ./pod.yaml
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
    Timeout: 180000000000
  Scenario: upgrade
  Selector: files/default
  Shape: {}
- Addon: files
  Current:
    Manifests:
    - Path: ./pod.yaml
    - URL: https://example.com/install.yaml
    Name: files
    Smoke:
      Apply: ./pod.yaml
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
    Timeout: 180000000000
  Kubernetes: "1.30"
  Older:
    Manifests:
    - Path: ./previous
    Name: files
    Smoke:
      Apply: ./pod.yaml
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
    Timeout: 180000000000
  Scenario: upgrade
  Selector: files/default
  Shape: {}
- Addon: files/server
  Current:
    Manifests:
    - Path: ./pod.yaml
    - URL: https://example.com/install.yaml
    Name: files
    ServerSide: true
    Smoke:
      Apply: ./pod.yaml
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
    Timeout: 180000000000
  Kubernetes: "1.23"
  Scenario: upgrade
  Selector: files/server
  Shape: {}
- Addon: files/server
  Current:
    Manifests:
    - Path: ./pod.yaml
    - URL: https://example.com/install.yaml
    Name: files
    ServerSide: true
    Smoke:
      Apply: ./pod.yaml
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
    Timeout: 180000000000
  Kubernetes: "1.30"
  Scenario: upgrade
  Selector: files/server
  Shape: {}
- Addon: local
  Claimed:
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values: {}
  Kubernetes: "1.23"
  NotApplicable: local claims Kubernetes 1.25-1.32; add 1.23 to its kubernetes to
    run this
  Older:
    Chart:
      URL: oci://example.com/local
      Version: 0.9.0
    Name: local
    Timeout: 180000000000
    Values: {}
  Scenario: upgrade
  Selector: local/default
  Shape: {}
- Addon: local
  Claimed:
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values: {}
  Kubernetes: "1.30"
  Older:
    Chart:
      URL: oci://example.com/local
      Version: 0.9.0
    Name: local
    Timeout: 180000000000
    Values: {}
  Scenario: upgrade
  Selector: local/default
  Shape: {}
- Addon: local/fresh
  Claimed:
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values: {}
  Kubernetes: "1.23"
  NotApplicable: local/fresh claims Kubernetes 1.25-1.32; add 1.23 to its kubernetes
    to run this
  Scenario: upgrade
  Selector: local/fresh
  Shape: {}
- Addon: local/fresh
  Claimed:
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values: {}
  Kubernetes: "1.30"
  Scenario: upgrade
  Selector: local/fresh
  Shape: {}
- Addon: mine
  Claimed:
  - "1.20"
  - "1.21"
  - "1.22"
  - "1.23"
  - "1.24"
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  - "1.33"
  - "1.34"
  Current:
    Chart:
      BuiltFrom:
        Dir: charts/mine
        Git: https://git.example.com/mine
        Ref: v2.1.0
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.1.0
    Expect:
    - APIVersion: example.com/v1
      Kind: Queue
      Name: default
      Namespace: queues
      Where: object.status.open
    - APIVersion: v1
      Absent: true
      Kind: Secret
      Name: bootstrap
    Name: mine
    Namespace: mine-system
    ReleaseName: own
    Smoke:
      Apply: ./pod.yaml
      Expect:
      - APIVersion: v1
        Kind: Event
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: b
      Pods: 1
      Scheduler: mine
    Timeout: 90000000000
    Values:
      fromFile: 1
      gone: null
      psp: true
      replicas: 2
      tag: v2.1.0
    Wait: true
  Images:
    example.com/mine: mine:dev
  Intercepts:
  - Pod
  Kubernetes: "1.23"
  Older:
    Chart:
      BuiltFrom:
        Dir: charts/mine
        Git: https://git.example.com/mine
        Ref: v1.8.3
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.8.3
    Expect:
    - APIVersion: example.com/v1
      Kind: Queue
      Name: default
      Namespace: queues
      Where: object.status.open
    - APIVersion: v1
      Absent: true
      Kind: Secret
      Name: bootstrap
    - APIVersion: v1
      Kind: Secret
    Name: mine
    Namespace: mine-system
    ReleaseName: own
    Smoke:
      Apply: ./pod.yaml
      Expect:
      - APIVersion: v1
        Kind: Event
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: b
      Pods: 1
      Scheduler: mine
    Timeout: 90000000000
    Values:
      fromFile: 1
      installCRDs: true
      legacy: true
      psp: true
      replicas: 2
    Wait: true
  Requires:
  - Manifests:
    - Path: ./pod.yaml
    - URL: https://example.com/install.yaml
    Name: files
    ServerSide: true
    Timeout: 180000000000
  - Kustomize:
      Dir: config
      Git: https://git.example.com/crds
      Ref: v1
    Name: crds
    ServerSide: true
    Timeout: 180000000000
  Scenario:
    Catches: a lost leader
    Cluster:
      Nodes: 3
    Does: fails over
    ForEach: prerequisite
    Group: slow
    Name: failover
    Needs:
    - chart
    - upgradeFrom
    - smoke
    - values
    - requires
    Passes: it comes back
    Path: ./failover.yaml
    Steps:
    - Install:
        Withhold: true
    - Install:
        Namespace: elsewhere
        Release: previous
        ReleaseName: other
        Via: gitops
    - Apply:
        Apply: ./pod.yaml
        Objects:
        - apiVersion: v1
          kind: Pod
          metadata:
            name: a
        - apiVersion: v1
          kind: ConfigMap
          metadata:
            name: '{namespace}'
    - Upgrade:
        Values:
          next: true
    - Inject: admission-down
    - Continue: true
      Expect:
        Accepted:
        - apiVersion: v1
          kind: Secret
        Checks:
        - ready
        - everyday
        Objects:
        - APIVersion: v1
          Kind: Pod
        Refused:
        - Message: denied
          Object:
            apiVersion: v1
            kind: Pod
        Throughout: 10000000000
        WebhookTimeouts: 2
        Within: 60000000000
    - Heal: admission-down
    - Rollback: {}
    - Uninstall:
        InUse: true
    - Expect:
        Checks:
        - removed
    ValuesHint: run two replicas
    Version: 1
  ScenarioKubernetes: 1.21-1.23
  Selector: mine/default
  Shape:
    Domain: big.test
    FeatureGates:
      A: true
    IPFamily: dual
    KubeadmPatches:
    - 'kind: ClusterConfiguration'
    Nodes: 3
    RuntimeConfig:
      api/alpha: "true"
- Addon: mine
  Claimed:
  - "1.20"
  - "1.21"
  - "1.22"
  - "1.23"
  - "1.24"
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  - "1.33"
  - "1.34"
  Current:
    Chart:
      BuiltFrom:
        Dir: charts/mine
        Git: https://git.example.com/mine
        Ref: v2.1.0
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.1.0
    Expect:
    - APIVersion: example.com/v1
      Kind: Queue
      Name: default
      Namespace: queues
      Where: object.status.open
    - APIVersion: v1
      Absent: true
      Kind: Secret
      Name: bootstrap
    Name: mine
    Namespace: mine-system
    ReleaseName: own
    Smoke:
      Apply: ./pod.yaml
      Expect:
      - APIVersion: v1
        Kind: Event
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: b
      Pods: 1
      Scheduler: mine
    Timeout: 90000000000
    Values:
      fromFile: 1
      gone: null
      tag: v2.1.0
    Wait: true
  Images:
    example.com/mine: mine:dev
  Intercepts:
  - Pod
  Known:
  - Causes:
    - crashloop
    Why: open
  Kubernetes: "1.30"
  Older:
    Chart:
      BuiltFrom:
        Dir: charts/mine
        Git: https://git.example.com/mine
        Ref: v1.8.3
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.8.3
    Expect:
    - APIVersion: example.com/v1
      Kind: Queue
      Name: default
      Namespace: queues
      Where: object.status.open
    - APIVersion: v1
      Absent: true
      Kind: Secret
      Name: bootstrap
    - APIVersion: v1
      Kind: Secret
    Name: mine
    Namespace: mine-system
    ReleaseName: own
    Smoke:
      Apply: ./pod.yaml
      Expect:
      - APIVersion: v1
        Kind: Event
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: b
      Pods: 1
      Scheduler: mine
    Timeout: 90000000000
    Values:
      fromFile: 1
      installCRDs: true
      legacy: true
    Wait: true
  Requires:
  - Manifests:
    - Path: ./pod.yaml
    - URL: https://example.com/install.yaml
    Name: files
    ServerSide: true
    Timeout: 180000000000
  - Kustomize:
      Dir: config
      Git: https://git.example.com/crds
      Ref: v1
    Name: crds
    ServerSide: true
    Timeout: 180000000000
  Scenario: upgrade
  Selector: mine/default
  Shape:
    Domain: big.test
    FeatureGates:
      A: true
    IPFamily: dual
    KubeadmPatches:
    - 'kind: ClusterConfiguration'
    Nodes: 2
    RuntimeConfig:
      api/alpha: "true"
- Addon: mine/ha
  Claimed:
  - "1.20"
  - "1.21"
  - "1.22"
  - "1.23"
  - "1.24"
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  - "1.33"
  - "1.34"
  Current:
    Chart:
      BuiltFrom:
        Dir: charts/mine
        Git: https://git.example.com/mine
        Ref: v2.1.0
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.1.0
    Expect:
    - APIVersion: example.com/v1
      Kind: Queue
      Name: default
      Namespace: queues
      Where: object.status.open
    - APIVersion: v1
      Absent: true
      Kind: Secret
      Name: bootstrap
    Name: mine
    Namespace: mine-system
    ReleaseName: own
    Smoke:
      Apply: ./pod.yaml
      Expect:
      - APIVersion: v1
        Kind: Event
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: b
      Pods: 1
      Scheduler: mine
    Timeout: 90000000000
    Values:
      fromFile: 1
      gone: null
      replicas: 3
      tag: v2.1.0
    Wait: true
  Images:
    example.com/mine: mine:dev
  Intercepts:
  - Pod
  Known:
  - Causes:
    - crashloop
    Why: open
  Kubernetes: "1.30"
  Older:
    Chart:
      BuiltFrom:
        Dir: charts/mine
        Git: https://git.example.com/mine
        Ref: v1.8.3
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.8.3
    Expect:
    - APIVersion: example.com/v1
      Kind: Queue
      Name: default
      Namespace: queues
      Where: object.status.open
    - APIVersion: v1
      Absent: true
      Kind: Secret
      Name: bootstrap
    - APIVersion: v1
      Kind: Secret
    Name: mine
    Namespace: mine-system
    ReleaseName: own
    Smoke:
      Apply: ./pod.yaml
      Expect:
      - APIVersion: v1
        Kind: Event
      Objects:
      - apiVersion: v1
        kind: Pod
        metadata:
          name: a
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: b
      Pods: 1
      Scheduler: mine
    Timeout: 90000000000
    Values:
      fromFile: 1
      installCRDs: true
      legacy: true
      replicas: 3
    Wait: true
  Requires:
  - Manifests:
    - Path: ./pod.yaml
    - URL: https://example.com/install.yaml
    Name: files
    ServerSide: true
    Timeout: 180000000000
  - Kustomize:
      Dir: config
      Git: https://git.example.com/crds
      Ref: v1
    Name: crds
    ServerSide: true
    Timeout: 180000000000
  Scenario: upgrade
  Selector: mine/ha
  Shape:
    Domain: big.test
    FeatureGates:
      A: true
    IPFamily: dual
    KubeadmPatches:
    - 'kind: ClusterConfiguration'
    Nodes: 2
    RuntimeConfig:
      api/alpha: "true"
- Addon: local
  Claimed:
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values: {}
  Kubernetes: "1.30"
  Scenario: install
  Selector: local/default
  Shape: {}
- Addon: local
  Claimed:
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values: {}
  Kubernetes: "1.30"
  Scenario: admission-down
  Selector: local/default
  Shape: {}
- Addon: local
  Claimed:
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values: {}
  Kubernetes: "1.30"
  Scenario: uninstall
  Selector: local/default
  Shape: {}
- Addon: local
  Claimed:
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values: {}
  Kubernetes: "1.30"
  Older:
    Chart:
      URL: oci://example.com/local
      Version: 0.9.0
    Name: local
    Timeout: 180000000000
    Values: {}
  Scenario: upgrade
  Selector: local/default
  Shape: {}
- Addon: local
  Claimed:
  - "1.25"
  - "1.26"
  - "1.27"
  - "1.28"
  - "1.29"
  - "1.30"
  - "1.31"
  - "1.32"
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values: {}
  Kubernetes: "1.30"
  Scenario:
    Cluster: {}
    Name: managed
    Path: ./managed.yaml
    Steps:
    - Install: {}
    - Expect:
        Checks:
        - ready
    Version: 1
  Selector: local/default
  Shape: {}
