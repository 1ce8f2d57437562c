package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const own = "github.com/seatrial/seatrial/internal/"

// layers has the packages in the order of the data's flow. Each may import only those before it.
var layers = []string{
	"lists", "rescue", "versions", "cause", "manifest", "spec", "evidence", "reference",
	"redact", "diagnose", "report", "debuglog",
	"cache", "engine", "source", "history", "images", "process", "install", "cluster", "record",
	"trial", "fault", "probe", "scenario", "run", "explore", "progress", "scaffold", "doctor", "cli",
}

func eachFile(t *testing.T, visit func(pkg, path string)) {
	t.Helper()
	if err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			visit(strings.Split(path, "/")[0], path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func TestImportRules(t *testing.T) {
	pure := layers[:slices.Index(layers, "cache")]
	eachFile(t, func(pkg, path string) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			sibling, isOwn := strings.CutPrefix(imported, own)
			sibling, _, _ = strings.Cut(sibling, "/")
			switch {
			case !slices.Contains(layers, pkg):
				t.Fatalf("%s is in no layer", pkg)
			case isOwn && slices.Index(layers, sibling) > slices.Index(layers, pkg):
				t.Errorf("%s imports %s, which comes after it", path, sibling)
			case sibling == "diagnose" && slices.Contains([]string{"install", "cluster", "record", "trial", "fault", "probe"}, pkg):
				t.Errorf("%s imports the judge, but only gathers evidence", path)
			case strings.HasPrefix(imported, "helm.sh/") && pkg != "install" && pkg != "source":
				t.Errorf("%s imports Helm: only install and source may", path)
			case strings.HasPrefix(imported, "github.com/onsi/"):
				t.Errorf("%s imports %s: nothing below e2e may", path, imported)
			case slices.Contains(pure, pkg) && (strings.HasPrefix(imported, "k8s.io/client-go") || imported == "os/exec"):
				t.Errorf("%s imports %s, but %s touches no cluster", path, imported, pkg)
			}
		}
	})
}

func TestTheEngineNamesNoAddon(t *testing.T) {
	names := regexp.MustCompile(`(?i)volcano|kueue|hugegraph|cert-manager|metrics-server`)
	eachFile(t, func(_, path string) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if name := names.Find(text); name != nil {
			t.Errorf("%s names %s", path, name)
		}
	})
}
