package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/spec"
)

// TestAgainstTheTools compares Documents with what the real programs read. Neither is given a cluster.
//
//	SEATRIAL_TEST_HELM=helm3 SEATRIAL_TEST_HELM4=helm4 SEATRIAL_TEST_KUBECTL=kubectl SEATRIAL_TEST_ADDONS=DIR go test ./internal/install -run Tools
//
// Without DIR, a folder of charts, kustomizations and manifests, it compares only the variants.
func TestAgainstTheTools(t *testing.T) {
	run := runner(t)
	releases := releasesIn(t, os.Getenv("SEATRIAL_TEST_ADDONS"))
	for name, v := range variants {
		releases["manifest "+name], releases["template "+name] = v.releases(t)
	}
	for name, release := range maps.Clone(releases) {
		if release.Chart != nil {
			release.Installer = spec.Helm3
			releases[name] = release
			if release.Installer = spec.Helm4; os.Getenv("SEATRIAL_TEST_HELM4") != "" {
				releases[name+" with Helm 4"] = release
			}
		}
	}
	// The Helm 4.2 program on conda-forge trims the end of a document, and the 4.3 SDK keeps it.
	delete(releases, "template kept blank lines with Helm 4")
	for name, release := range releases {
		t.Run(name, func(t *testing.T) {
			p := open(t, release)
			documents, err := p.Documents(t.Context(), "v1.34.3")
			var ours []any
			for _, d := range documents {
				if d.Problem != "" {
					err = fmt.Errorf("%s:%d %s", d.File, d.Line, d.Problem)
				} else {
					ours = append(ours, d.Object.Object)
				}
			}
			theirs, toolErr := readByTools(run, p, documents)
			if err != nil || toolErr != nil {
				if t.Logf("Seatrial: %v\ntool: %.300v", err, toolErr); err == nil || toolErr == nil {
					t.Error("only one of them refuses it")
				}
				return
			}
			// Helm sorts by kind, which Documents leave to it.
			if diff := cmp.Diff(canonical(t, theirs, p.IsChart()), canonical(t, ours, p.IsChart())); diff != "" {
				t.Errorf("(-tool +Seatrial):\n%.3000s", diff)
			}
			t.Logf("%d objects", len(ours))
		})
	}
}

func releasesIn(t *testing.T, root string) map[string]spec.Release {
	releases := map[string]spec.Release{}
	if root == "" {
		return releases
	}
	has := func(dir, name string) bool { _, err := os.Stat(filepath.Join(dir, name)); return err == nil }
	if err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		switch name, source := strings.TrimPrefix(path, root), (spec.Source{Path: path}); {
		case has(path, "Chart.yaml"):
			releases[name] = spec.Release{Chart: &source}
			return fs.SkipDir
		case has(path, "kustomization.yaml"):
			releases[name] = spec.Release{Kustomize: &source}
		case filepath.Ext(path) == ".yaml" && !has(filepath.Dir(path), "kustomization.yaml"):
			releases[name] = spec.Release{Manifests: []spec.Source{source}}
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return releases
}

// A tool runs the program that a variable names, in an empty home.
type tool func(program string, input []byte, args ...string) ([]byte, error)

func runner(t *testing.T) tool {
	if os.Getenv("SEATRIAL_TEST_HELM") == "" || os.Getenv("SEATRIAL_TEST_KUBECTL") == "" {
		t.Skip("SEATRIAL_TEST_HELM and SEATRIAL_TEST_KUBECTL do not name the programs")
	}
	home := tree(t, map[string]string{"config": ""})
	return func(program string, input []byte, args ...string) ([]byte, error) {
		var stderr bytes.Buffer
		command := exec.Command(os.Getenv(program), args...)
		command.Env, command.Stdin, command.Stderr = []string{"HOME=" + home, "KUBECONFIG=" + home + "/config"}, bytes.NewReader(input), &stderr
		output, err := command.Output()
		if err != nil {
			return nil, fmt.Errorf("%w: %s", err, &stderr)
		}
		return output, nil
	}
}

func readByTools(run tool, p *Package, documents []Document) (objects []any, err error) {
	path, rendered := p.Sources[0].Path, []byte(nil)
	if target := p.Target(nil); p.IsChart() {
		crds := slices.DeleteFunc(slices.Clone(documents), func(d Document) bool { return strings.Contains(d.File, "templates/") })
		program := map[string]string{spec.Helm3: "SEATRIAL_TEST_HELM", spec.Helm4: "SEATRIAL_TEST_HELM4"}[p.Release.Installer]
		rendered, err = run(program, nil, "template", target.Release, path, "--namespace", target.Namespace,
			"--kube-version", "1.34.3", "--include-crds", "--api-versions", strings.Join(kindsOf(crds), ","))
		path = "-"
	} else if p.Release.Kustomize != nil {
		rendered, err = run("SEATRIAL_TEST_KUBECTL", nil, "kustomize", path)
		path = "-"
	}
	if err != nil {
		return nil, err
	}
	// An empty patch makes kubectl print each object as it has read it.
	printed, err := run("SEATRIAL_TEST_KUBECTL", rendered, "patch", "--local", "--type=merge", "--patch={}", "--output=json", "--filename", path)
	if err != nil && strings.Contains(err.Error(), "no objects passed") {
		return nil, nil
	}
	for decoder := json.NewDecoder(bytes.NewReader(printed)); err == nil && decoder.More(); {
		var object map[string]any
		if err = decoder.Decode(&object); err == nil && (object["apiVersion"] == nil || object["apiVersion"] == "") {
			err = errors.New("apiVersion not set") // which apply checks, and patch does not
		}
		objects = append(objects, object)
	}
	return objects, err
}

func canonical(t *testing.T, objects []any, sorted bool) (texts []string) {
	for _, object := range objects {
		text, err := json.MarshalIndent(object, "", " ")
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	if sorted {
		slices.Sort(texts)
	}
	return texts
}

func kindsOf(crds []Document) (kinds []string) {
	for _, d := range crds {
		for _, resource := range d.Defines {
			kinds = append(kinds, resource.APIVersion, resource.APIVersion+"/"+resource.Kind)
		}
	}
	return kinds
}
