# `make e2e` is steered by MATRIX, PROFILE, K8S, ADDON, SCENARIO, IMAGES, MIRROR, PARALLEL and OUT.
# make hands them to hack/e2e.sh in the environment, so paths may hold spaces.

# The same settings as a release build, so that all targets share one build cache.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath

.PHONY: build fixtures test test-api test-race lint e2e faults bench soak dist

build:
	go build -o bin/seatrial ./cmd/seatrial

# The sample add-on's image archives.
fixtures:
	go run ./fixtures/build -out bin/images

# Needs no container engine. `make lint` runs vet.
test:
	go test -vet=off ./...
	go -C examples test -vet=off ./ginkgo -ginkgo.dry-run -ginkgo.fail-on-empty
	go -C examples test -vet=off ./features -args --dry-run

# Starts real API servers as processes, and still needs no engine.
test-api:
	hack/test-api.sh

# Optimizing all of Kubernetes' client code a second time would take longer than the tests.
test-race:
	CGO_ENABLED=1 go test -race -vet=off -gcflags='all=-N -l -dwarf=false' $(addprefix ./internal/,diagnose scenario/... fault probe record)

lint:
	go vet -tags e2e ./...
	go -C examples vet ./...
	hack/golangci-lint.sh run
	hack/shellcheck.sh
	hack/actionlint.sh

# All is compiled first, because the lab's sandbox has no route to download a module.
e2e: build fixtures
	go test -c -vet=off -tags e2e -o bin/e2e.test ./e2e/suite
	hack/e2e.sh

# Interrupts, kills and starves Seatrial itself, and runs the providers other than kind.
faults: build fixtures
	go test -c -vet=off -tags e2e -o bin/faults.test ./e2e/faults
	hack/on-engine.sh 1.34 bin/faults.test -test.v -test.parallel=3 -test.timeout=30m -test.run='$(RUN)'

# PART picks parts, and K8S the version: see docs/performance.md.
bench: build fixtures
	GOBIN="$(CURDIR)/bin/tools" go install sigs.k8s.io/kind@$$(go list -m -f '{{.Version}}' sigs.k8s.io/kind)
	go test -c -vet=off -tags e2e -o bin/e2e.test ./e2e/suite
	go build -o bin/bench ./hack/bench
	hack/bench.sh

soak: build fixtures
	hack/soak.sh

# A release that is published nowhere. Its image would need an engine.
dist:
	"$$(hack/tool.sh goreleaser 2.11.2 goreleaser)" release --snapshot --clean --skip=ko
