package install

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/kube"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestAPanicIsTheOperationsError(t *testing.T) {
	got := operate(t.Context(), refusingServer(t, new(atomic.Int32)), func(*session) error { panic("odd chart") })
	if !slices.Equal(got.Errors, []string{"panic: odd chart"}) {
		t.Errorf("the errors are %q", got.Errors)
	}

	p := open(t, spec.Release{Chart: &spec.Source{Path: tree(t, map[string]string{"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}"})}})
	unconnected := helmClient{}
	result, updateErr := unconnected.Update(nil, kube.ResourceList{nil}, false)
	_, buildErr := unconnected.Build(nil, false)
	for name, err := range map[string]error{
		"render": p.render(engine.Engine{}, p.Target(nil), nil, 0).err,
		"update": updateErr, "build": buildErr, "wait": unconnected.Wait(nil, 0),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "panic: ") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
	if result == nil {
		t.Error("a failed update has no result, which Helm reads")
	}
}
