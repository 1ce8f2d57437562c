//go:build e2e

package installers

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// A server is a real API server, on which each release has a name and a namespace of its own.
type server struct {
	config     *rest.Config
	kubeconfig string
	releases   int
}

func start(t testing.TB) *server {
	binaries := os.Getenv("SEATRIAL_API_BINARIES")
	if binaries == "" {
		t.Skip("SEATRIAL_API_BINARIES is not set")
	}
	log.SetLogger(logr.Discard())
	t.Cleanup(install.BorrowHelm())
	environment := envtest.Environment{
		BinaryAssetsDirectory:    strings.ReplaceAll(binaries, "{minor}", "1.34"),
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 3 * time.Minute,
	}
	// Without it, the API server needs a default route.
	environment.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "192.0.2.1").Set("endpoint-reconciler-type", "none")
	config, err := environment.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = environment.Stop() })
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	return &server{config: config, kubeconfig: filepath.Join(write(t, files{"config": string(environment.KubeConfig)}), "config")}
}

type files map[string]string

func write(t testing.TB, content files) string {
	dir := t.TempDir()
	for name, text := range content {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (s *server) newName() string {
	s.releases++
	return fmt.Sprint("release", s.releases)
}

func chartIn(t testing.TB, name string, content files) string {
	all := files{"Chart.yaml": "{apiVersion: v2, name: mine, version: 1.0.0}"}
	for path, text := range content {
		all[path] = strings.ReplaceAll(text, "NAME", name)
	}
	return write(t, all)
}

// open makes a chart the release of that name, which stands for NAME in its files.
func (s *server) open(t testing.TB, name string, release spec.Release, content files) (*install.Package, install.Target) {
	fetcher, err := source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	release.Chart = &spec.Source{Path: chartIn(t, name, content)}
	release.ReleaseName = name
	release.Namespace = name
	p, err := Open(t.Context(), fetcher, release)
	if err != nil {
		t.Fatal(err)
	}
	return p, p.Target(s.config)
}

// put installs or upgrades a chart.
func (s *server) put(t testing.TB, name string, release spec.Release, content files) install.Outcome {
	p, target := s.open(t, name, release, content)
	render := p.Render(t.Context(), target)
	target.Timeout = cmp.Or(target.Timeout, 3*time.Second)
	return p.Install(t.Context(), target, render)
}

var helmPrograms = map[string]string{spec.Helm3: os.Getenv("SEATRIAL_TEST_HELM"), spec.Helm4: os.Getenv("SEATRIAL_TEST_HELM4")}

// helm runs the program of an installer on a release.
func (s *server) helm(t *testing.T, installer, name string, args ...string) ([]byte, error) {
	command := exec.CommandContext(t.Context(), helmPrograms[installer], append(args, "--namespace", name)...)
	command.Env = []string{"HOME=" + t.TempDir(), "KUBECONFIG=" + s.kubeconfig}
	return command.CombinedOutput()
}

// summary gives the kinds of an outcome's failures, or else the codes of its refusals.
func summary(o install.Outcome) string {
	var parts []string
	for _, f := range o.Failures {
		parts = append(parts, strings.TrimSpace(string(f.Kind)+" "+f.Object.Kind))
	}
	for _, r := range o.Responses {
		if len(o.Errors) > 0 && len(o.Failures) == 0 && !r.Warning {
			parts = append(parts, strings.TrimSpace(fmt.Sprint(r.Code, " ", r.Reason)))
		}
	}
	if len(parts) == 0 {
		return strings.Join(o.Errors, "\n")
	}
	return strings.Join(parts, ", ")
}

func template(text string) files { return files{"templates/a.yaml": text} }

func pod(container string) files {
	return template("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, " + container + "}]}}")
}

const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"

// widgets is a CRD with one version, and a Widget of that version.
func widgets(version, spec string) files {
	return files{
		"crds/a.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.NAME.example},
  spec: {group: NAME.example, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [
    {name: v0, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}},
    {name: ` + version + `, served: true, storage: false, schema: {openAPIV3Schema: {type: object,
      properties: {spec: {type: object, properties: {size: {type: string}}}}}}}]}}`,
		"templates/a.yaml": "apiVersion: NAME.example/" + version + "\nkind: Widget\nmetadata: {name: " + version + "}\nspec: " + spec,
	}
}

// TestRefusals holds both versions of Helm to the failures and refusals that the judge goes by.
// Where SEATRIAL_TEST_HELM and SEATRIAL_TEST_HELM4 name the programs, those have to accept and refuse the same charts.
func TestRefusals(t *testing.T) {
	s := start(t)
	const hook = `{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {helm.sh/hook: pre-install}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`
	for name, c := range map[string]struct {
		chart        files
		wait         bool
		helm3, helm4 string
	}{
		"healthy":             {chart: widgets("v1", "{size: a}")},
		"a duplicate entry":   {chart: pod("env: [{name: A}, {name: A}]"), helm4: "500"},
		"an unknown field":    {chart: pod("colour: red"), helm4: "500"},
		"a null":              {chart: widgets("v1", "{size: null}"), helm4: "422 Invalid"},
		"a new function":      {chart: template(configMap + "\n# {{ mustToYaml 1 }}"), helm3: "template-error"},
		"a bad value":         {pod("imagePullPolicy: Often"), false, "422 Invalid", "422 Invalid"},
		"no kind":             {template("{apiVersion: v1, metadata: {name: a}}"), false, "malformed", "malformed"},
		"no YAML":             {template("a: ["), false, "malformed", "malformed"},
		"no such kind":        {template("{apiVersion: v1, kind: Map, metadata: {name: a}}"), false, "no-match Map", "no-match Map"},
		"another's object":    {template("{apiVersion: v1, kind: Namespace, metadata: {name: default}}"), false, "already-owned Namespace", "already-owned Namespace"},
		"the schema":          {files{"templates/a.yaml": configMap, "values.schema.json": `{"required": ["a"]}`}, false, "values-schema", "values-schema"},
		"an old kubeVersion":  {files{"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0, kubeVersion: <1.2}"}, false, "kube-version", "kube-version"},
		"a pod with no node":  {pod("args: []"), true, "unfinished Pod", "unfinished Pod"},
		"a hook with no node": {template(hook), false, "unfinished Job", "unfinished Job"},
	} {
		for installer, want := range map[string]string{spec.Helm3: c.helm3, spec.Helm4: c.helm4} {
			t.Run(name+"/"+installer, func(t *testing.T) {
				got := s.put(t, s.newName(), spec.Release{Installer: installer, Wait: c.wait}, c.chart)
				if summary(got) != want || got.TimedOut != strings.HasPrefix(want, "unfinished") {
					t.Errorf("got %q, want %q: %+v", summary(got), want, got)
				}
				if helmPrograms[installer] == "" || got.TimedOut {
					return
				}
				name := s.newName()
				output, err := s.helm(t, installer, name, "install", name, chartIn(t, name, c.chart), "--create-namespace")
				if (err != nil) != (want != "") {
					t.Errorf("the program disagrees: %v\n%s", err, output)
				}
			})
		}
	}
}

func TestUpgrades(t *testing.T) {
	s := start(t)
	t.Run("over a field that another manager has set", func(t *testing.T) {
		chart := template("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {bundle: placeholder}}")
		configMaps := dynamic.NewForConfigOrDie(s.config).Resource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"})
		conflict := func(r evidence.Response) bool { return len(r.CausesOf(metav1.CauseTypeFieldManagerConflict)) == 1 }
		for _, c := range []struct {
			from, to string
			refused  bool
		}{
			{spec.Helm3, spec.Helm3, false},
			{spec.Helm3, spec.Helm4, false},
			{spec.Helm4, spec.Helm4, true},
			{"", "", true},
		} {
			name := s.newName()
			s.put(t, name, spec.Release{Installer: c.from}, chart)
			patch, options := []byte(`{"data": {"bundle": "real"}}`), metav1.PatchOptions{FieldManager: "injector"}
			if _, err := configMaps.Namespace(name).Patch(t.Context(), "a", types.MergePatchType, patch, options); err != nil {
				t.Fatal(err)
			}
			got := s.put(t, name, spec.Release{Installer: c.to}, chart)
			refused := slices.ContainsFunc(got.Responses, conflict)
			if refused != c.refused || (len(got.Errors) > 0) != c.refused {
				t.Errorf("%+v: %+v", c, got)
			}
		}
	})
	t.Run("of a field that is Helm's own", func(t *testing.T) {
		name := s.newName()
		chart := template(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: "{{ .Release.Revision }} {{ .Release.IsUpgrade }}"}}`)
		s.put(t, name, spec.Release{}, chart)
		if got := s.put(t, name, spec.Release{}, chart); len(got.Errors) > 0 {
			t.Errorf("%+v", got)
		}
	})
	t.Run("with a new version in crds/", func(t *testing.T) {
		for _, installer := range []string{spec.Helm3, spec.Helm4} {
			name, next := s.newName(), widgets("v1", "{}")
			s.put(t, name, spec.Release{Installer: installer}, files{"crds/a.yaml": widgets("v2", "{}")["crds/a.yaml"]})
			if got := summary(s.put(t, name, spec.Release{Installer: installer}, next)); got != "no-match Widget" {
				t.Errorf("%s alone: %s", installer, got)
			}
			if got := summary(s.put(t, name, spec.Release{Installer: installer, ApplyCRDs: true}, next)); got != "" {
				t.Errorf("%s with crds: apply: %s", installer, got)
			}
		}
	})
}
