name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # A hosted runner has cgroup v2. The job cgroup-v1 has the older versions.
  SELECTION: --profile nightly --k8s 1.19-latest

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v7
      - id: plan
        uses: ./
        with:
          command: plan
          args: ${{ env.SELECTION }} --job-time 30m
      - uses: actions/setup-go@v7
        with: {go-version-file: go.mod}
      - run: make fixtures
      - uses: actions/upload-artifact@v7
        with: {name: images, path: bin/images, retention-days: 1}

  shard:
    name: kind ${{ matrix.k8s }}
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with: {name: images, path: bin/images}
      - uses: ./
        with:
          args: ${{ env.SELECTION }} --shard ${{ matrix.shard }} --images bin/images
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ strategy.job-index }}
          path: seatrial-out
          overwrite: true

  cgroup-v1:
    name: kind ${{ matrix.k8s }} on cgroup v1
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        k8s: ["1.15", "1.16", "1.17", "1.18"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with: {name: images, path: bin/images}
      - uses: ./
        with: {command: ""}
      - uses: lima-vm/lima-actions/setup@v1
      - run: .github/cgroup-v1.sh --profile nightly --k8s ${{ matrix.k8s }} --images bin/images
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: cgroup-v1-${{ matrix.k8s }}
          path: seatrial-out
          overwrite: true

  merge:
    needs: [plan, shard, cgroup-v1]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with: {pattern: "{shard,cgroup-v1}-*", path: parts}
      - uses: ./
        with: {command: ""}
      # Merged shards are a whole run, and so can join the others. The second report tells what the first found.
      - run: |
          GITHUB_ACTIONS=false seatrial report parts/shard-* --out parts/cgroup-v2 || (($? != 2))
          seatrial report parts/cgroup-v2 parts/cgroup-v1-1.{15..18}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: {name: nightly, path: seatrial-out, overwrite: true}

  api:
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3] # so that the node images fit on a runner's disk
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        with:
          args: --profile nightly --provider api --scenario install,admission-down,upgrade --shard ${{ matrix.shard }}/3
          cache: false
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: api-${{ matrix.shard }}
          path: seatrial-out
          overwrite: true

  fleet:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with: {go-version-file: go.mod}
      - run: make e2e PROFILE=fleet
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: {name: fleet, path: seatrial-out, overwrite: true}
