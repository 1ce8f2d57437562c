# Seatrial for merge requests, schedules and tags. Add a nightly schedule to the project.
.seatrial-merge-request:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
.seatrial-nightly:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
.seatrial-release:
  rules:
    - if: $CI_COMMIT_TAG

.seatrial-always:
  rules:
    - !reference [.seatrial-merge-request, rules]
    - !reference [.seatrial-nightly, rules]
    - !reference [.seatrial-release, rules]

.seatrial-docker:
  image: docker:28
  services: ["docker:28-dind"]
  variables: {DOCKER_TLS_CERTDIR: /certs, GIT_DEPTH: "0"} # the history has the previous release

seatrial-program:
  extends: .seatrial-always
  image: golang:1
  needs: []
  timeout: 30m
  variables: {GIT_STRATEGY: none, CGO_ENABLED: "0", GOTOOLCHAIN: auto}
  script:
    - GOBIN="$PWD/.seatrial" go install github.com/seatrial/seatrial/cmd/seatrial@COMMIT
  artifacts: {paths: [.seatrial], expire_in: 3 days}

# Every shard gets this one build.
seatrial-image:
  extends: [.seatrial-always, .seatrial-docker]
  needs: []
  timeout: 45m
  script:
    - docker build --file Dockerfile --tag seatrial-build .
    - mkdir -p .seatrial && docker save --output .seatrial/image.tar seatrial-build
  artifacts: {paths: [.seatrial], expire_in: 3 days}

seatrial-merge-request:
  extends: [.seatrial-merge-request, .seatrial-docker]
  needs: [seatrial-program, seatrial-image]
  timeout: 2h
  script:
    - tools=$(mktemp -d) && mv .seatrial/* "$tools"
    - >-
      "$tools/seatrial" run
      --changed-since "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      --image "example.com/greeter=$tools/image.tar"
      --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" --out "seatrial-shards/${CI_NODE_INDEX:-1}"
  allow_failure: true # the report decides
  artifacts: {paths: [seatrial-shards], when: always, expire_in: 3 days}

seatrial-nightly:
  extends: [.seatrial-nightly, .seatrial-docker]
  needs: [seatrial-program, seatrial-image]
  parallel: 4
  timeout: 2h
  script:
    - tools=$(mktemp -d) && mv .seatrial/* "$tools"
    - >-
      "$tools/seatrial" run
      --profile nightly
      --image "example.com/greeter=$tools/image.tar"
      --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" --out "seatrial-shards/${CI_NODE_INDEX:-1}"
  allow_failure: true # the report decides
  artifacts: {paths: [seatrial-shards], when: always, expire_in: 3 days}

seatrial-release:
  extends: [.seatrial-release, .seatrial-docker]
  needs: [seatrial-program, seatrial-image]
  parallel: 4
  timeout: 2h
  script:
    - tools=$(mktemp -d) && mv .seatrial/* "$tools"
    - >-
      "$tools/seatrial" run
      --profile release
      --image "example.com/greeter=$tools/image.tar"
      --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" --out "seatrial-shards/${CI_NODE_INDEX:-1}"
  allow_failure: true # the report decides
  artifacts: {paths: [seatrial-shards], when: always, expire_in: 3 days}

# This job is the gate.
seatrial-report:
  extends: .seatrial-always
  image: alpine:3
  needs:
    - seatrial-program
    - {job: seatrial-merge-request, optional: true}
    - {job: seatrial-nightly, optional: true}
    - {job: seatrial-release, optional: true}
  timeout: 30m
  variables: {GIT_STRATEGY: empty}
  script:
    - .seatrial/seatrial report seatrial-shards/*
  artifacts: {paths: [seatrial-out], reports: {junit: seatrial-out/junit.xml}, when: always}
