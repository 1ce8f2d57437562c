//go:build e2e

package installers

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"

	"github.com/seatrial/seatrial/internal/install/gitops"
	"github.com/seatrial/seatrial/internal/spec"
)

// How a sync ends.
const (
	refused   = "refused"
	inSync    = "Synced"
	outOfSync = "OutOfSync"
)

type syncCase struct {
	chart      files
	serverSide bool
	want       string
}

func statefulSet(claimType string) files {
	return template(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {serviceName: a, selector: {matchLabels: {a: a}},
  template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: a}]}},
  volumeClaimTemplates: [{` + claimType + ` metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}]}}`)
}

func annotatedWidgets(annotations string) files {
	chart := widgets("v1", "{}")
	chart["crds/a.yaml"] = strings.Replace(chart["crds/a.yaml"], "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
	return chart
}

var syncCases = map[string]syncCase{
	"healthy":                            {chart: widgets("v1", "{size: a}"), want: inSync},
	"Helm 2's hook on a CRD":             {chart: annotatedWidgets("helm.sh/hook: crd-install"), want: inSync},
	"an unknown hook on a CRD":           {chart: annotatedWidgets("helm.sh/hook: crd-instal"), want: refused},
	"a null annotation":                  {chart: template(mapOf("a", "a: null", "")), want: refused},
	"a null annotation in a test":        {chart: template(mapOf("a", "", "") + mapOf("b", "a: null, helm.sh/hook: test", "")), want: refused},
	"a null annotation on a CRD":         {chart: annotatedWidgets("a: null"), want: outOfSync},
	"an empty annotation":                {chart: template(mapOf("a", "a: ''", "")), want: inSync},
	"claim templates":                    {chart: statefulSet(""), want: inSync},
	"claim templates, server side":       {chart: statefulSet(""), serverSide: true, want: outOfSync},
	"typed claim templates, server side": {chart: statefulSet("apiVersion: v1, kind: PersistentVolumeClaim,"), serverSide: true, want: inSync},
	"a field that the server drops":      {chart: widgets("v1", "{colour: red}"), want: outOfSync},
	"quantities and defaults":            {chart: pod("resources: {limits: {cpu: 1000m, memory: 1024Mi}}"), want: inSync},
	"a bad value":                        {chart: pod("imagePullPolicy: Often"), want: refused},
	"no such kind":                       {chart: template("{apiVersion: a.example/v1, kind: Map, metadata: {name: a}}"), want: refused},
	"a hook that makes a CRD":            {chart: hookedWidgets("pre-install"), want: inSync},
}

// TestSyncs holds gitops to how each sync ends. Where SEATRIAL_TEST_ARGOCD, SEATRIAL_TEST_REDIS and SEATRIAL_TEST_HELM name
// the programs, the real Argo CD has to end in the same way. Its controller serves metrics on all of the host's addresses.
func TestSyncs(t *testing.T) {
	s := start(t)
	applications := map[string]string{}
	for title, c := range syncCases {
		if got := s.sync(t, c); got != c.want {
			t.Errorf("%s: gitops ends %s, want %s", title, got, c.want)
		}
		applications[title] = s.newName()
	}
	if os.Getenv("SEATRIAL_TEST_ARGOCD") == "" {
		return
	}
	s.startArgoCD(t, applications)
	for title, name := range applications {
		if got, status := s.awaitApplication(t, name); got != syncCases[title].want {
			t.Errorf("%s: Argo CD ends %q, want %s: %v", title, got, syncCases[title].want, status)
		}
	}
}

func (s *server) sync(t *testing.T, c syncCase) string {
	p, target := s.open(t, s.newName(), spec.Release{Installer: spec.GitOps, ServerSide: c.serverSide, Timeout: time.Minute}, c.chart)
	target.NoPods = true
	render := p.Render(t.Context(), target)
	if len(p.Install(t.Context(), target, render).Errors) > 0 {
		return refused
	}
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(s.config)))
	for _, d := range gitops.Resources(render.Documents) {
		kind, namespace := d.Object.GroupVersionKind(), ""
		mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
		must(t, err)
		if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			namespace = target.Namespace
		}
		live, err := dynamic.NewForConfigOrDie(s.config).Resource(mapping.Resource).Namespace(namespace).Get(t.Context(), d.Name, metav1.GetOptions{})
		must(t, err)
		mismatches, err := gitops.Compare(d, live, c.serverSide)
		if must(t, err); len(mismatches) > 0 {
			return outOfSync
		}
	}
	return inSync
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freePort(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// argoCD is a chart of all that the controller needs in the cluster, and of an Application for each case with a sync under way.
func argoCD(repository string, applications map[string]string) files {
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.argoproj.io},
  spec: {group: argoproj.io, scope: Namespaced, names: {plural: %[1]s, kind: %[2]s}, versions: [{name: v1alpha1, served: true,
    storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`
	chart := files{
		"crds/a.yaml": fmt.Sprintf(crd, "applications", "Application"), "crds/b.yaml": fmt.Sprintf(crd, "appprojects", "AppProject"),
		"templates/settings.yaml": `
{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, labels: {app.kubernetes.io/part-of: argocd}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: argocd-secret, labels: {app.kubernetes.io/part-of: argocd}}, stringData: {server.secretkey: a}}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default},
  spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], clusterResourceWhitelist: [{group: "*", kind: "*"}]}}`,
	}
	for title, name := range applications {
		options := "syncOptions: [CreateNamespace=true, ServerSideApply=" + fmt.Sprint(syncCases[title].serverSide) + "]"
		chart["templates/"+name+".yaml"] = fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %[1]s},
  operation: {sync: {%[3]s}}, spec: {project: default, syncPolicy: {%[3]s},
    source: {repoURL: "file://%[2]s", path: %[1]s, targetRevision: main},
    destination: {server: "https://kubernetes.default.svc", namespace: %[1]s}}}`, name, repository, options)
	}
	return chart
}

// startArgoCD runs the controller, the repo-server and Redis as processes, on a git repository that has each case's chart.
func (s *server) startArgoCD(t *testing.T, applications map[string]string) {
	home, repository := t.TempDir(), t.TempDir()
	for title, name := range applications {
		must(t, os.CopyFS(filepath.Join(repository, name), os.DirFS(chartIn(t, name, syncCases[title].chart))))
	}
	must(t, os.Symlink(helmPrograms[spec.Helm3], filepath.Join(home, "helm")))
	environment := []string{
		"HOME=" + home, "TMPDIR=" + home, "PATH=" + home + ":" + os.Getenv("PATH"), "KUBECONFIG=" + s.kubeconfig,
		"ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false",
		"ARGOCD_TLS_DATA_PATH=" + home, "ARGOCD_SSH_DATA_PATH=" + home, "ARGOCD_PLUGINSOCKFILEPATH=" + home,
	}
	for _, args := range []string{"init -b main", "add .", "-c user.name=a -c user.email=a@example.com commit -m charts"} {
		git := exec.CommandContext(t.Context(), "git", append([]string{"-C", repository}, strings.Fields(args)...)...)
		git.Env = environment
		must(t, git.Run())
	}
	if got := s.put(t, "argocd", spec.Release{}, argoCD(repository, applications)); len(got.Errors) > 0 {
		t.Fatal(got.Errors)
	}
	run := func(program, name, port, args string) {
		var log bytes.Buffer
		command := exec.CommandContext(t.Context(), program, strings.Fields(args)...)
		command.Env = append(slices.Clip(environment), "ARGOCD_BINARY_NAME="+name)
		command.Dir = home
		command.Stdout = &log
		command.Stderr = &log
		command.WaitDelay = time.Second
		must(t, command.Start())
		t.Cleanup(func() {
			if _ = command.Wait(); t.Failed() { // it is killed
				t.Logf("the end of the log of %s:\n%s", name, log.Bytes()[max(0, log.Len()-2000):])
			}
		})
		must(t, wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			connection, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+port)
			return err == nil && connection.Close() == nil, nil
		}))
	}
	program, redis, repo, metrics := os.Getenv("SEATRIAL_TEST_ARGOCD"), freePort(t), freePort(t), freePort(t)
	run(os.Getenv("SEATRIAL_TEST_REDIS"), "redis", redis, "--bind 127.0.0.1 --port "+redis)
	run(program, "argocd-repo-server", repo, "--address 127.0.0.1 --port "+repo+" --metrics-address 127.0.0.1 --metrics-port "+freePort(t)+
		" --redis 127.0.0.1:"+redis+" --disable-tls --parallelismlimit 2")
	run(program, "argocd-application-controller", metrics, "--namespace argocd --metrics-port "+metrics+" --redis 127.0.0.1:"+redis+
		" --repo-server 127.0.0.1:"+repo+" --repo-server-plaintext --operation-processors 2 --status-processors 2 --app-resync 2")
}

// awaitApplication returns how an Application's sync has ended, by a comparison that was made after it.
func (s *server) awaitApplication(t *testing.T, name string) (end string, status map[string]any) {
	resource := schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "applications"}
	client := dynamic.NewForConfigOrDie(s.config).Resource(resource).Namespace("argocd")
	must(t, wait.PollUntilContextTimeout(t.Context(), 200*time.Millisecond, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
		application, err := client.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		status, _ = application.Object["status"].(map[string]any)
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(status, path...)
			return value
		}
		switch phase := text("operationState", "phase"); {
		case phase == "Failed", phase == "Error":
			end = refused
		case phase == "Succeeded" && text("reconciledAt") > text("operationState", "finishedAt"):
			end = text("sync", "status")
		}
		return end != "", nil
	}))
	return end, status
}
