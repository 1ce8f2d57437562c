version: 1
group: basic
does: Installs the add-on and runs its smoke workload.
catches: A broken package, pods that never run or keep exiting, denied or unserved API calls, dead webhooks.
passes: Workloads are ready and stay up, expected objects exist, the smoke pods and an unrelated pod run.
steps:
  - install: {}
  - expect: {checks: [installed]}
