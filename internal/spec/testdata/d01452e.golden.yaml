- Addon: local/default-values
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values:
      replicas: 1
  Installer: helm4
  Kubernetes: "1.34"
  Scenario: install
  Selector: local/default-values
  Shape: {}
- Addon: local/ha
  Current:
    Chart:
      Path: ./chart
    Name: local
    Timeout: 180000000000
    Values:
      replicas: 2
  Installer: helm4
  Kubernetes: "1.34"
  Requires:
  - Command:
      Install:
        Args:
        - ./tool.sh
        - crds
    Name: crds
    Timeout: 180000000000
  Scenario: install
  Selector: local/ha
  Shape: {}
- Addon: mine
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  From: 1.0.0
  Installer: helm3
  Kubernetes: "1.34"
  Older:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Scenario: upgrade
  Selector: mine
  Shape:
    Managed: true
- Addon: mine
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  From: 1.0.0
  Installer: helm4
  Known:
  - Causes:
    - upgrade-rejected
    Why: a conflict
  Kubernetes: "1.34"
  Older:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Scenario: upgrade
  Selector: mine
  Shape:
    Managed: true
- Addon: mine
  Allow:
  - Causes:
    - leftover
    Why: kept by the older release
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  From: 1.0.0
  Installer: helm3-to-helm4
  Kubernetes: "1.34"
  Older:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Scenario: upgrade
  Selector: mine
  Shape:
    Managed: true
- Addon: mine
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  From: 1.1.0
  Installer: helm3
  Kubernetes: "1.34"
  Older:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.1.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values:
      legacy: true
  Scenario: upgrade
  Selector: mine
  Shape:
    Managed: true
- Addon: mine
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  From: 1.1.0
  Installer: helm4
  Known:
  - Causes:
    - upgrade-rejected
    Why: a conflict
  Kubernetes: "1.34"
  Older:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.1.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values:
      legacy: true
  Scenario: upgrade
  Selector: mine
  Shape:
    Managed: true
- Addon: mine
  Allow:
  - Causes:
    - leftover
    Why: kept by the older release
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  From: 1.1.0
  Installer: helm3-to-helm4
  Kubernetes: "1.34"
  Older:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.1.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values:
      legacy: true
  Scenario: upgrade
  Selector: mine
  Shape:
    Managed: true
- Addon: tool
  Current:
    Command:
      Install:
        Args:
        - ./tool.sh
        - install
        - --version
        - v2.1.0
        - --note
        - two words
      Uninstall:
        Args:
        - ./tool.sh
        - uninstall
      Upgrade:
        Args:
        - ./tool.sh
        - upgrade
        Env:
          TO: 2.1.0
        Timeout: 300000000000
    Name: tool
    Namespace: tool-system
    Smoke:
      Run:
        Args:
        - ./tool.sh
        - smoke
    Timeout: 180000000000
  Kubernetes: "1.34"
  Older:
    Command:
      Install:
        Args:
        - ./tool.sh
        - install
        - --version
        - v2.0.0
        - --note
        - two words
      Uninstall:
        Args:
        - ./tool.sh
        - uninstall
      Upgrade:
        Args:
        - ./tool.sh
        - upgrade
        Env:
          TO: 2.0.0
        Timeout: 300000000000
    Name: tool
    Namespace: tool-system
    Smoke:
      Run:
        Args:
        - ./tool.sh
        - smoke
    Timeout: 180000000000
  Scenario: upgrade
  Selector: tool
  Shape: {}
- Addon: mine
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Installer: helm3
  Kubernetes: "1.34"
  Older:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.0.0
    Entry: 1.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Releases:
  - ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.0.0
    Entry: 1.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  - ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.1.0
    Entry: 1.1.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values:
      legacy: true
  - ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Scenario:
    Cluster:
      Managed: true
    Name: chain
    Path: ./chain.yaml
    Steps:
    - Install:
        Release: 1.0.0
    - Expect:
        Checks:
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Upgrade:
        Release: 1.1.0
    - Upgrade: {}
    - Upgrade:
        Again: true
    - Expect:
        Checks:
        - upgraded
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Run:
        Args:
        - ./tool.sh
        - check
        Env:
          NAMESPACE: '{namespace}'
        Timeout: 1200000000000
    - Test:
        Timeout: 60000000000
    - Inject: node-rebooted
    - Expect:
        Checks:
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Rollback: {}
    - Expect:
        Checks:
        - ready
    - Uninstall:
        InUse: true
    - Delete:
        Namespaces: true
        Smoke: true
    - Expect:
        Checks:
        - deleted
    Version: 1
  Selector: mine
  Shape:
    Managed: true
- Addon: mine
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Installer: helm4
  Kubernetes: "1.34"
  Older:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.0.0
    Entry: 1.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Releases:
  - ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.0.0
    Entry: 1.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  - ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.1.0
    Entry: 1.1.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values:
      legacy: true
  - ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Scenario:
    Cluster:
      Managed: true
    Name: chain
    Path: ./chain.yaml
    Steps:
    - Install:
        Release: 1.0.0
    - Expect:
        Checks:
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Upgrade:
        Release: 1.1.0
    - Upgrade: {}
    - Upgrade:
        Again: true
    - Expect:
        Checks:
        - upgraded
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Run:
        Args:
        - ./tool.sh
        - check
        Env:
          NAMESPACE: '{namespace}'
        Timeout: 1200000000000
    - Test:
        Timeout: 60000000000
    - Inject: node-rebooted
    - Expect:
        Checks:
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Rollback: {}
    - Expect:
        Checks:
        - ready
    - Uninstall:
        InUse: true
    - Delete:
        Namespaces: true
        Smoke: true
    - Expect:
        Checks:
        - deleted
    Version: 1
  Selector: mine
  Shape:
    Managed: true
- Addon: mine
  Allow:
  - Causes:
    - leftover
    Why: kept by the older release
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Installer: helm3-to-helm4
  Kubernetes: "1.34"
  Older:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.0.0
    Entry: 1.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Releases:
  - ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.0.0
    Entry: 1.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  - ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 1.1.0
    Entry: 1.1.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values:
      legacy: true
  - ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Scenario:
    Cluster:
      Managed: true
    Name: chain
    Path: ./chain.yaml
    Steps:
    - Install:
        Release: 1.0.0
    - Expect:
        Checks:
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Upgrade:
        Release: 1.1.0
    - Upgrade: {}
    - Upgrade:
        Again: true
    - Expect:
        Checks:
        - upgraded
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Run:
        Args:
        - ./tool.sh
        - check
        Env:
          NAMESPACE: '{namespace}'
        Timeout: 1200000000000
    - Test:
        Timeout: 60000000000
    - Inject: node-rebooted
    - Expect:
        Checks:
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Rollback: {}
    - Expect:
        Checks:
        - ready
    - Uninstall:
        InUse: true
    - Delete:
        Namespaces: true
        Smoke: true
    - Expect:
        Checks:
        - deleted
    Version: 1
  Selector: mine
  Shape:
    Managed: true
- Addon: mine
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Installer: helm3
  Kubernetes: "1.34"
  Scenario:
    Cluster: {}
    Name: flux
    Path: ./flux.yaml
    Steps:
    - Install:
        BreakOff: true
    - Uninstall: {}
    - Install: {}
    - Expect:
        Checks:
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Inject: namespace-deleted
    - Expect:
        Checks:
        - deleted
    Version: 1
  Selector: mine
  Shape:
    Managed: true
- Addon: mine
  Current:
    ApplyCRDs: true
    Chart:
      Chart: mine
      Repo: https://charts.example.com
      Version: 2.0.0
    Name: mine
    SkipHelmTest: true
    Timeout: 180000000000
    Values: {}
  Installer: helm4
  Kubernetes: "1.34"
  Scenario:
    Cluster: {}
    Name: flux
    Path: ./flux.yaml
    Steps:
    - Install:
        BreakOff: true
    - Uninstall: {}
    - Install: {}
    - Expect:
        Checks:
        - ready
        - stable
        - objects
        - smoke
        - unrelated
        - webhooks
        - apiservices
        - services
    - Inject: namespace-deleted
    - Expect:
        Checks:
        - deleted
    Version: 1
  Selector: mine
  Shape:
    Managed: true
