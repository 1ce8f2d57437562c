//go:build e2e

// Package suite is this repository's own end-to-end suite, which `make e2e` runs.
package suite

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/e2e"
	"github.com/seatrial/seatrial/internal/cli"
)

func TestSuite(t *testing.T) {
	cli.LimitMemory()
	// `go test` starts in the package's folder, and make in the repository's root.
	if _, err := os.Stat("suite_test.go"); err == nil {
		t.Chdir("../..")
	}
	options := optionsFromEnvironment(t)
	e2e.Describe("cells", options)
	holdFixturesToSilence(t, options)
	if options.Profile == "fleet" {
		holdFleetToSilence()
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "Seatrial")
}

func optionsFromEnvironment(t *testing.T) e2e.Options {
	t.Helper()
	parallel, err := strconv.Atoi(cmp.Or(os.Getenv("PARALLEL"), "0"))
	if err != nil || parallel < 0 {
		t.Fatalf("PARALLEL is %q: want a number of cells", os.Getenv("PARALLEL"))
	}
	list := func(name string) []string {
		return strings.FieldsFunc(os.Getenv(name), func(r rune) bool { return r == ',' })
	}
	o := e2e.Options{
		Matrix: os.Getenv("MATRIX"), Profile: os.Getenv("PROFILE"), Kubernetes: os.Getenv("K8S"),
		Addons: list("ADDON"), Scenarios: list("SCENARIO"), ImageDirs: filepath.SplitList(os.Getenv("IMAGES")),
		Mirror: os.Getenv("MIRROR"), Out: os.Getenv("OUT"), Parallel: parallel,
	}
	const sampleImages = "bin/images"
	if _, err := os.Stat(sampleImages); err == nil {
		o.ImageDirs = append(o.ImageDirs, sampleImages)
	}
	return o
}
