# `make e2e` is steered by MATRIX, PROFILE, K8S, ADDON, SCENARIO, IMAGES, MIRROR, PARALLEL and OUT.
# make hands them to hack/e2e.sh in the environment, so paths may hold spaces.

# The same settings as a release build, so that all targets share one build cache.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath

.PHONY: build fixtures test lint e2e dist

build:
	go build -o bin/seatrial ./cmd/seatrial

# The sample add-on's image archives.
fixtures:
	go run ./fixtures/build -out bin/images

# Needs no container engine. `make lint` runs vet.
test:
	go test -vet=off ./...

lint:
	go vet -tags e2e ./...
	hack/golangci-lint.sh run
	hack/shellcheck.sh

# All is compiled first, because the lab's sandbox has no route to download a module.
e2e: build fixtures
	go test -c -tags e2e -o bin/e2e.test ./e2e/suite
	hack/e2e.sh

dist:
	hack/dist.sh
