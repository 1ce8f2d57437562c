name: Seatrial nightly
on:
  schedule: [{cron: "17 2 * * *"}]
  workflow_dispatch:
permissions: {contents: read}
jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, persist-credentials: false} # the history has the previous release
      # Every shard gets this one build.
      - run: |
          docker build --file Dockerfile --tag seatrial-build .
          docker save --output "$RUNNER_TEMP/image.tar" seatrial-build
      - uses: actions/upload-artifact@v7
        with: {name: image, path: "${{ runner.temp }}/image.tar", retention-days: 3, overwrite: true}
      - id: plan
        uses: seatrial/seatrial@COMMIT
        with:
          command: plan
          args: >-
            --profile nightly
            --image "example.com/greeter=${{ runner.temp }}/image.tar"
            --job-time 30m

  shard:
    name: shard ${{ matrix.shard }} (${{ matrix.k8s }})
    needs: plan
    if: fromJSON(needs.plan.outputs.matrix).include[0]
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, persist-credentials: false} # the history has the previous release
      - uses: actions/download-artifact@v8
        with: {name: image, path: "${{ runner.temp }}"}
      - uses: seatrial/seatrial@COMMIT
        with:
          args: >-
            --profile nightly
            --image "example.com/greeter=${{ runner.temp }}/image.tar"
            --shard ${{ matrix.shard }} --out seatrial-shards/${{ strategy.job-index }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: {name: "shard-${{ strategy.job-index }}", path: seatrial-shards, retention-days: 3, overwrite: true}

  # This job is the gate.
  report:
    needs: [plan, shard]
    if: ${{ !cancelled() && needs.plan.outputs.matrix != '{"include":[]}' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/download-artifact@v8
        with: {pattern: shard-*, path: seatrial-shards, merge-multiple: true}
      - uses: seatrial/seatrial@COMMIT
        with: {command: report, args: seatrial-shards/*}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: {name: seatrial, path: seatrial-out, overwrite: true}
