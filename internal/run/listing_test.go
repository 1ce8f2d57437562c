package run

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// serveRepository lists the chart app in three versions: 1.0.0 is absent, 2.0.0 has a stale digest, and 3.0.0 is sound.
func serveRepository(t *testing.T) string {
	const metadata = "{apiVersion: v2, name: app, version: 3.0.0}"
	var archive bytes.Buffer
	packed := gzip.NewWriter(&archive)
	files := tar.NewWriter(packed)
	headerErr := files.WriteHeader(&tar.Header{Name: "app/Chart.yaml", Size: int64(len(metadata))})
	_, err := files.Write([]byte(metadata))
	if err := errors.Join(headerErr, err, files.Close(), packed.Close()); err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/app.tgz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive.Bytes()) })
	mux.HandleFunc("/index.yaml", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `entries: {app: [{version: 1.0.0, urls: [absent.tgz]},
  {version: 2.0.0, urls: [app.tgz], digest: abc}, {version: 3.0.0, urls: [app.tgz]}]}`)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestOnlyTheReleaseUnderTestIsJudgedByItsListing(t *testing.T) {
	repo, parent := serveRepository(t), t.TempDir()
	dependent := fmt.Sprintf("{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: app, version: 1.0.0, repository: %q}]}", repo)
	if err := os.WriteFile(filepath.Join(parent, "Chart.yaml"), []byte(dependent), 0o600); err != nil {
		t.Fatal(err)
	}
	expand := strings.NewReplacer(
		"ABSENT", "{repo: '"+repo+"', chart: app, version: 1.0.0}",
		"STALE", "{repo: '"+repo+"', chart: app, version: 2.0.0}",
		"SOUND", "{repo: '"+repo+"', chart: app, version: 3.0.0}",
		"UNLISTED", "{repo: '"+repo+"', chart: app, version: 4.0.0}",
		"PARENT", parent,
	)
	for addon, want := range map[string]string{
		"chart: SOUND":                     "goes on",
		"chart: STALE":                     "goes on, invalid-document warning=true",
		"chart: ABSENT":                    "fails, install-failed warning=false",
		"chart: UNLISTED":                  "fails, install-failed warning=false",
		"chart: SOUND, upgradeFrom: 0.5.0": "error",
		"chart: SOUND, upgradeFrom: 2.0.0": "goes on",
		"chart: SOUND, upgradeFrom: 1.0.0": "error",
		"chart: PARENT":                    "error",
		"chart: SOUND, requires: [{name: other, chart: ABSENT}]":     "error",
		"chart: ABSENT, allow: [{cause: install-failed, why: test}]": "fails, install-failed warning=false",
	} {
		scenario := "install"
		if strings.Contains(addon, "upgradeFrom") {
			scenario = "upgrade"
		}
		matrix := filepath.Join(t.TempDir(), "matrix.yaml")
		text := fmt.Sprintf("{version: 1, kubernetes: ['1.34'], scenarios: [%s], addons: {app: {%s}}}", scenario, expand.Replace(addon))
		if err := os.WriteFile(matrix, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		cells, err := spec.Plan(spec.Selection{File: matrix})
		if err != nil {
			t.Fatal(err)
		}
		sources, err := source.Open(source.Options{CacheDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		r := &cellRun{environment: &environment{openPackage: installers.Open, sources: sources}, cell: cells[0]}
		r.packages, err = r.fetch(t.Context(), r.cell)
		got := "goes on"
		if r.judgeListing(t.Context(), err) {
			got = "fails"
		} else if err != nil {
			got = "error"
		}
		for _, f := range r.outcome.Findings {
			got += fmt.Sprintf(", %s warning=%v", f.Cause, f.Warning)
		}
		if got != want {
			t.Errorf("%s: got %q (%v), want %q", addon, got, err, want)
		}
	}
}
