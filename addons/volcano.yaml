# yaml-language-server: $schema=../schemas/addon.json
version: v1.15.1
chart:
  repo: https://volcano-sh.github.io/helm-charts
  chart: volcano
  version: "{semver}"
  builtFrom: &git {git: "https://github.com/volcano-sh/volcano", ref: "{version}", dir: installer/helm/chart/volcano}
releaseName: volcano
namespace: volcano-system

# No manifest holds the default queue: the scheduler creates it at start-up.
expect:
  - &queue
    apiVersion: scheduling.volcano.sh/v1beta1
    kind: Queue
    name: default
    where: object.?status.?state.orValue('') == 'Open'

smoke:
  pods: 2
  scheduler: volcano
  objects:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      metadata: {name: smoke}
      spec:
        schedulerName: volcano
        queue: default
        minAvailable: 2
        tasks:
          - name: probe
            replicas: 2
            template:
              spec:
                restartPolicy: Never
                containers:
                  - name: probe
                    image: seatrial.local/probe:1
                    resources:
                      requests: {cpu: 20m, memory: 16Mi}

variants:
  manifest:
    manifests: https://raw.githubusercontent.com/volcano-sh/volcano/{version}/installer/volcano-development.yaml
  # The webhooks on pods are on by default up to v1.10, and off in v1.12 and later.
  pod-webhooks:
    values:
      custom:
        enabled_admissions: /jobs/mutate,/jobs/validate,/podgroups/mutate,/pods/validate,/pods/mutate,/queues/mutate,/queues/validate
    overrides:
      - when: {version: ">=1.12"}
        values:
          custom:
            enabled_admissions: /jobs/mutate,/jobs/validate,/podgroups/validate,/pods/validate,/pods/mutate,/queues/mutate,/queues/validate,/hypernodes/validate
      - when: {version: ">=1.15"}
        values:
          custom:
            enabled_admissions: /jobs/mutate,/jobs/validate,/podgroups/validate,/pods/validate,/pods/mutate,/queues/mutate,/queues/validate,/hypernodes/validate,/cronjobs/validate

overrides:
  # The compatibility table in each release's README. Releases without one say "1.12+".
  - {when: {version: 1.9.x}, kubernetes: 1.20-1.29}
  - {when: {version: 1.10.x}, kubernetes: 1.21-1.30}
  - {when: {version: 1.12.x}, kubernetes: 1.21-1.32}
  - {when: {version: 1.15.x}, kubernetes: 1.23-1.35}

  - when: {version: "<1.8"}
    chart: *git
  - when: {version: "<1.5"}
    expect:
      - {<<: *queue, where: ""}

  # Older charts have no keys for replicas, resources or security contexts.
  - when: {version: ">=1.9"}
    scenarioValues:
      replicas:
        custom: {admission_replicas: 2, controller_replicas: 2, scheduler_replicas: 2, leader_elect_enable: true}
      restricted:
        custom:
          default_sc: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
          admission_resources: &resources {requests: {cpu: 20m, memory: 64Mi}}
          controller_resources: *resources
          scheduler_resources: *resources
  - when: {version: ">=1.10"}
    scenarioValues:
      restricted:
        custom:
          # The keys of v1.10, then the one that replaced them.
          admission_default_csc: &container {allowPrivilegeEscalation: false, capabilities: {add: [], drop: [ALL]}}
          controller_default_csc: *container
          scheduler_default_csc: *container
          default_csc: *container
