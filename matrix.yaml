# yaml-language-server: $schema=schemas/matrix.json
version: 1

clusters:
  beta-admission: {runtimeConfig: {admissionregistration.k8s.io/v1beta1: "true"}}

addons:
  sample:
    use: ./fixtures/sample/addon.yaml
    # So that the profiles run both Helms without twice the cells.
    overrides: [{when: {kubernetes: "1.23"}, installers: [helm3]}]

  # Variants of the sample with one defect each, and healthy ones that resemble them: see docs/contributing.md.
  package: {use: ./fixtures/defects/package.yaml}
  running: {use: ./fixtures/defects/running.yaml}
  extension: {use: ./fixtures/defects/extension.yaml}
  lifecycle: {use: ./fixtures/defects/lifecycle.yaml}
  operator: {use: ./fixtures/defects/operator.yaml}
  lookalike: {use: ./fixtures/defects/lookalikes.yaml}

  # The built-in definitions, with a variant for each release in a bug report.
  volcano: {use: ./fixtures/reports/volcano.yaml}
  kueue: {use: ./fixtures/reports/kueue.yaml}
  hugegraph-computer: {use: ./fixtures/reports/hugegraph-computer.yaml}
  metrics-server:
    use: metrics-server
    known:
      - {scenario: stale-config, cause: uninstall-stuck, why: its APIService holds up the deletion of its own namespace}
      - {scenario: managed, cause: policy-rejected, why: "its pod is critical, and outside kube-system it brings no quota for that class"}
  cert-manager: {use: cert-manager}

  # The fleet, with values as near their defaults as can be. A part that no package holds is off, so that hack/pack can supply the rest.
  alertmanager:
    chart: {repo: &prometheus "https://prometheus-community.github.io/helm-charts", chart: alertmanager, version: 1.42.0}
  argo-cd:
    chart: {repo: "https://argoproj.github.io/argo-helm", chart: argo-cd, version: 9.5.21}
    allow:
      - {cause: service-unreachable, object: Service */*-dex-server, why: Dex opens no port until it is configured}
      # A defect. It is a race, and a known entry would fail each run that the controller wins.
      - cause: service-unreachable
        object: Service */*-applicationset-controller
        why: if it starts before the server has made server.secretkey, it never opens its webhook's port
      - {scenario: uninstall, cause: leftover, object: "* */*-redis-secret-init", why: the account and the role of a hook lack hook-succeeded}
  blackbox-exporter:
    chart: {repo: *prometheus, chart: prometheus-blackbox-exporter, version: 11.17.2}
  coredns:
    chart: {repo: "https://coredns.github.io/helm", chart: coredns, version: 1.46.2}
  haproxy:
    chart: {repo: "https://haproxytech.github.io/helm-charts", chart: haproxy, version: 1.29.0}
    values:
      # The default backend is a private address, which may be somebody's.
      config: |
        global
          log stdout format raw local0
          maxconn 1024
        defaults
          log global
          timeout client 60s
          timeout connect 60s
          timeout server 60s
        frontend fe_main
          bind :80
          default_backend be_main
        backend be_main
          server web1 127.0.0.1:8080 check
    allow:
      - {cause: service-unreachable, why: "the Service has the ports 443 and 1024, which the default configuration does not bind"}
  nats:
    chart: {repo: "https://nats-io.github.io/k8s/helm/charts/", chart: nats, version: 1.2.11}
    values:
      natsBox: {enabled: false}
      reloader: {enabled: false}
  node-exporter:
    chart: {repo: *prometheus, chart: prometheus-node-exporter, version: 4.56.1}
  oauth2-proxy:
    chart: {repo: "https://oauth2-proxy.github.io/manifests", chart: oauth2-proxy, version: 10.4.2}
  prometheus:
    chart: {repo: *prometheus, chart: prometheus, version: 20.0.1}
    values:
      configmapReload: {prometheus: {enabled: false}}
      kube-state-metrics: {enabled: false}
    allow:
      - {cause: api-deprecated, object: Deployment */prometheus-server, why: it lists Endpoints; later charts use EndpointSlices}
  pushgateway:
    chart: {repo: *prometheus, chart: prometheus-pushgateway, version: 3.8.0}
  traefik:
    chart: {repo: "https://traefik.github.io/charts", chart: traefik, version: 40.2.0}
    values:
      global: {checkNewVersion: false}
  valkey:
    chart: {repo: "https://valkey.io/valkey-helm/", chart: valkey, version: 0.10.0}
    variants:
      port:
        values:
          service: {port: 6380}
        known:
          - {cause: service-unreachable, why: the server still listens on 6379}
  vault:
    chart: {repo: "https://helm.releases.hashicorp.com", chart: vault, version: 0.32.0}
    values:
      injector: {enabled: false}
      server: {dev: {enabled: true}} # Otherwise it is not ready until somebody unseals it.

  k8tz:
    chart: {repo: "https://k8tz.github.io/k8tz/", chart: k8tz, version: 0.19.0}
    intercepts: [Pod] # It gives each its time zone.
    known:
      - {scenario: upgrade, cause: upgrade-outage, why: "each render makes a new CA, so all pods are refused until the new webhook pod serves"}
    allow:
      - {scenario: upgrade, cause: state-differs, object: Secret */k8tz-tls, why: each render makes a new certificate}
  kube-green:
    chart: {repo: "https://kube-green.github.io/helm-charts", chart: kube-green, version: 0.7.1}
    requires: [cert-manager]
    known:
      - {scenario: upgrade, cause: upgrade-rejected, why: "its aggregated ClusterRole has `rules: []`, which is a conflict under Helm 4"}
  lws:
    chart:
      url: oci://registry.k8s.io/lws/charts/lws
      version: v0.10.0
      builtFrom: {git: "https://github.com/kubernetes-sigs/lws", ref: v0.10.0, dir: charts/lws}
    namespace: lws-system
    allow:
      - {cause: ready-too-early, why: its readiness probe is a mere ping}
  sealed-secrets:
    chart: {repo: "https://bitnami-labs.github.io/sealed-secrets", chart: sealed-secrets, version: 2.18.5}

profiles:
  default:
    addons: [sample]
    kubernetes: ["1.23", "1.34"]
    scenarios: [install, admission-down]

  full:
    kubernetes: ["1.23", "1.34"]
    include:
      - {addons: [sample], scenarios: all}
      - {addons: [sample], scenarios: [second-release, openshift], kubernetes: "1.34"}
      - {addons: [sample/prerequisite], scenarios: [missing-prerequisite]}

  nightly:
    addons: [sample]
    kubernetes: 1.15-latest
    scenarios: all

  # Every defect and look-alike, each in the cheapest cell that shows it.
  defects:
    kubernetes: "1.34"
    scenarios: [install]
    include:
      - addons:
          - package/outdated-manifests
          - package/narrow-constraint
          - package/kustomization
          - package/unpublished-image
          - package/service-monitor
          - package/huge-release
          - package/denied-object
          - package/other-account
          - running/no-queue
          - running/never-binds
          - running/crashes
          - running/exits-at-once
          - running/bare-pod
          - running/missing-secret
          - running/dead-liveness
          - running/probe-port
          - running/wrong-probe
          - running/low-limit
          - running/missing-rule
          - running/awaits-crd
          - running/failed-smoke
          - running/failed-test
          - running/failed-command
          - running/idle-parts
          - running/absent-service
          - extension/early-hook
          - extension/closed-port
          - extension/foreign-ca
          - extension/wrong-port
          - extension/listens-late
          - extension/dead-apiservice
          - extension/wrong-selector
          - operator/never-ready
          - operator/hot-loop
          - lookalike/heartbeat
          - lookalike/exits-twice
          - lookalike/slow-starter
          - lookalike/live-apiservice
          - lookalike/oddities
          - lookalike/sloppy
          - lookalike/quiet-parts
      - {kubernetes: "1.23", addons: [package/new-field, running/v1beta1-webhooks, lookalike/deprecated-api]}
      - {scenarios: [admission-down], addons: [extension/pod-webhook, extension/guards-own-pods, lookalike/match-conditions]}
      - {scenarios: [admission-down], addons: [extension/binding-webhook, lookalike/opted-in-bindings]}
      - {scenarios: [admission-unreachable], addons: [running/impatient]}
      - {scenarios: [stale-config], addons: [lifecycle/outliving-webhook, lifecycle/held-namespace]}
      - {scenarios: [uninstall], addons: [lifecycle/unowned-status, lookalike/kept-objects, lookalike/own-tests]}
      - {scenarios: [uninstall-in-use], addons: [lifecycle/finalizer, lifecycle/stranded-finalizer]}
      - {scenarios: [upgrade], addons: [lifecycle/versioned-selector, lifecycle/frozen-crd, lifecycle/moved-crd, lookalike/steady-crd]}
      - {scenarios: [upgrade], addons: [lifecycle/same-tag, lifecycle/second-apply, lifecycle/new-default, operator/narrowed-crd]}
      - {scenarios: [upgrade], addons: [lifecycle/upgrade-gap, lookalike/rolling-webhook]}
      - {scenarios: [failed-install], addons: [lifecycle/strict-delete-hook, lookalike/lenient-delete-hook]}
      - {scenarios: [failed-uninstall], addons: [lifecycle/strict-delete-hook]}
      - {scenarios: [failed-upgrade], addons: [lifecycle/left-hook]}
      - {scenarios: [upgrade], addons: [lifecycle/install-only-secret, lifecycle/random-password, lookalike/kept-password]}
      - {scenarios: [flux], addons: [package/version-label]}
      - {scenarios: [second-release], addons: [package/fixed-name]}
      - {scenarios: [openshift], addons: [package/fixed-user, operator/blocking-owner, lookalike/rightful-owner]}
      - {scenarios: [node-reboot], addons: [lifecycle/stale-handle]}
      - {scenarios: [cluster-upgrade], addons: [lifecycle/stored-api]}
      - {scenarios: [managed], addons: [package/critical-priority, lookalike/critical-quota]}
      - {scenarios: [upgrade], addons: [extension/placeholder-ca]}
      - {scenarios: [gitops], addons: [lifecycle/generated-ca, package/huge-object, lifecycle/rewritten-field, lookalike/in-sync]}
      - {scenarios: [renamed], addons: [extension/fixed-namespace, lookalike/shared-names]}
      - {scenarios: [restricted], addons: [running/unconfined-hook, lookalike/limit-range]}
      - {scenarios: [cluster-domain], addons: [running/fixed-domain, lookalike/domain-value]}

  # The share of defects that CI has time for on a cluster. `make test` replays recordings of most others.
  ci:
    kubernetes: "1.34"
    scenarios: [install]
    include:
      - addons: [running/no-queue, running/never-binds, running/crashes, lookalike/exits-twice]
      - addons: [package/kustomization, package/outdated-manifests]
      - {scenarios: [admission-down], addons: [extension/pod-webhook, lookalike/match-conditions]}
      - {scenarios: [stale-config], addons: [lifecycle/outliving-webhook]}
      - {scenarios: [upgrade], addons: [lifecycle/versioned-selector]}

  # Real bug reports, each beside a release that is free of it. Needs the network, or --mirror and --images.
  reports:
    kubernetes: "1.23"
    scenarios: [install]
    include:
      # Webhooks are registered through an API that is gone, and outlive the add-on.
      - {addons: [volcano/v1.5.0, volcano/v1.5.1]}
      - {addons: [volcano/v1.5.0], kubernetes: "1.21"}
      - {addons: [volcano/v1.5.1, sample], scenarios: [stale-config]}
      # The scheduler panics when its own webhook hangs.
      - {addons: [volcano/v1.0.1], kubernetes: "1.17", scenarios: [admission-unreachable]}
      - {addons: [volcano/v1.9.0], scenarios: [admission-unreachable]}
      # No pod can be created while admission is down.
      - {addons: [volcano/v1.9.0], scenarios: [admission-down]}
      - {addons: [volcano/v1.15.1, lookalike/match-conditions], kubernetes: "1.34", scenarios: [admission-down]}
      # A kustomization among the templates, and then a dead APIService.
      - {addons: [kueue/a68c958, kueue/b83b244, kueue/v0.6.1], kubernetes: "1.25"}
      # A removed API, an undeclared prerequisite and an image that was never published.
      - {addons: [hugegraph-computer/1c60eee, hugegraph-computer/a6b2fb2, sample]}

  # Real releases in every scenario, with the failures in docs/findings.md. Needs the same.
  real:
    scenarios: all
    include:
      - {addons: [volcano/v1.10.0], kubernetes: "1.23"}
      - {addons: [kueue/v0.17.0, metrics-server], kubernetes: "1.34"}

  # Real add-ons that Seatrial must get right: `make e2e PROFILE=fleet` fails on any finding that is not listed above. Needs the same.
  fleet:
    kubernetes: "1.34"
    scenarios: [basic]
    include:
      # hack/pack makes the images of these.
      - addons: [alertmanager, argo-cd, blackbox-exporter, coredns, haproxy, nats, node-exporter]
      - addons: [oauth2-proxy, prometheus, pushgateway, traefik, valkey, vault]
      # No package holds these programs.
      - addons: [cert-manager, k8tz, kube-green, kueue/v0.17.0, lws, metrics-server, sealed-secrets, volcano/v1.15.1]
