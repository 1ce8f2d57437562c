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
  lookalike: {use: ./fixtures/defects/lookalikes.yaml}

  # The built-in definitions, with a variant for each release in a bug report.
  volcano: {use: ./fixtures/reports/volcano.yaml}
  kueue: {use: ./fixtures/reports/kueue.yaml}
  hugegraph-computer: {use: ./fixtures/reports/hugegraph-computer.yaml}
  metrics-server: {use: metrics-server}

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
      - {scenarios: [upgrade], addons: [lifecycle/same-tag, lifecycle/second-apply, lifecycle/new-default]}
      - {scenarios: [upgrade], addons: [lifecycle/upgrade-gap, lookalike/rolling-webhook]}
      - {scenarios: [failed-install], addons: [lifecycle/strict-delete-hook, lookalike/lenient-delete-hook]}
      - {scenarios: [failed-uninstall], addons: [lifecycle/strict-delete-hook]}
      - {scenarios: [failed-upgrade], addons: [lifecycle/left-hook]}
      - {scenarios: [upgrade], addons: [lifecycle/install-only-secret]}
      - {scenarios: [flux], addons: [package/version-label]}
      - {scenarios: [second-release], addons: [package/fixed-name]}
      - {scenarios: [openshift], addons: [package/fixed-user]}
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
