package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// A fakeAPI stands in for an API server on which the webhook "guard" sees every write.
type fakeAPI struct {
	cluster.APIServer
	// objects holds the JSON that a GET of each path returns.
	objects map[string]string
	// down makes the call to the webhook fail for the writes whose path ends in it.
	down string

	mu     sync.Mutex
	writes []string
}

func (f *fakeAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	body, _ := io.ReadAll(r.Body)
	if r.Method != http.MethodGet {
		dry := r.URL.Query().Has("dryRun") || strings.Contains(string(body), `"dryRun"`)
		f.writes = append(f.writes, fmt.Sprintf("%s %s dry=%t", r.Method, r.URL.Path, dry))
	}
	switch {
	case r.Method == http.MethodGet && f.objects[r.URL.Path] == "":
		http.NotFound(w, r)
	case r.Method == http.MethodGet:
		_, _ = io.WriteString(w, f.objects[r.URL.Path])
	case f.down != "" && strings.HasSuffix(r.URL.Path, f.down):
		status := apierrors.NewInternalError(fmt.Errorf("failed calling webhook %q: no endpoints", "guard")).Status()
		status.APIVersion, status.Kind = "v1", "Status"
		w.WriteHeader(int(status.Code))
		_ = json.NewEncoder(w).Encode(status)
	case r.Method == http.MethodPost || r.Method == http.MethodPut:
		_, _ = w.Write(body)
	default:
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Status", "status": "Success"}`)
	}
}

// WebhookCalls counts one call for each dry run, on top of some earlier ones.
func (f *fakeAPI) WebhookCalls(context.Context) (map[cluster.Webhook]float64, error) {
	return map[cluster.Webhook]float64{{Name: "guard"}: float64(len(f.dryWrites()) + 7)}, nil
}

// dryWrites lists the dry runs that have come in.
func (f *fakeAPI) dryWrites() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var dry []string
	for _, write := range f.writes {
		if request, ok := strings.CutSuffix(write, " dry=true"); ok {
			dry = append(dry, request)
		}
	}
	slices.Sort(dry)
	return dry
}

var (
	builtIn = evidence.Served{
		{APIVersion: "v1", Kind: "Pod", Name: "pods", Namespaced: true},
		{APIVersion: "v1", Kind: "Secret", Name: "secrets", Namespaced: true},
		{APIVersion: "v1", Kind: "Namespace", Name: "namespaces"},
		{APIVersion: "apps/v1", Kind: "Deployment", Name: "deployments", Namespaced: true},
		{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "replicasets", Namespaced: true},
	}
	queues = evidence.Resource{APIVersion: "example.com/v1", Kind: "Queue", Name: "queues"}
)

// checkOn begins a check against the fake, for an add-on whose webhook is served from the namespace "own" and matches some resources.
func checkOn(t *testing.T, api *fakeAPI, name spec.Check, resources ...string) (*Check, *evidence.Evidence) {
	t.Helper()
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	config := &rest.Config{Host: server.URL, QPS: -1}
	c := &cluster.Cluster{Client: kubernetes.NewForConfigOrDie(config), Dynamic: dynamic.NewForConfigOrDie(config), Served: builtIn, APIServer: api}
	service := evidence.Ref{Kind: "Service", Namespace: "own", Name: "guard"}
	e := &evidence.Evidence{
		Now: time.Now(), Minor: 34, Capabilities: spec.Capabilities{spec.RunsPods},
		Served: append(slices.Clone(builtIn), queues), Services: []evidence.Service{{Ref: service}},
		Webhooks: []evidence.Webhook{{Name: "guard", Service: service, Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{"*"},
			Rule:       admissionv1.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: resources},
		}}}},
	}
	tr := trialOf(new(install.Package))
	tr.Cluster = c
	tr.Objects = trial.NewClient(c, nil)
	prober := NewProber(tr)
	return newCheck(prober, spec.Expect{Checks: []spec.Check{name}}, e), e
}

func trialOf(pkg *install.Package) *trial.Trial {
	tr := new(trial.Trial)
	tr.SetInstalled(trial.Installation{Package: pkg})
	return tr
}

// putIn makes the files the render of what is installed.
func putIn(tr *trial.Trial, files ...install.File) {
	tr.SetInstalled(trial.Installation{Package: tr.Installed().Package, Render: install.Render{Documents: install.Parse(files...)}})
}
