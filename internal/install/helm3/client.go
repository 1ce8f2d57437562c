package helm3

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"helm.sh/helm/v3/pkg/kube"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/rescue"
)

// A client leaves Helm's waits to the session, and rescues the calls that Helm makes from goroutines of its own.
type client struct {
	*kube.Client
	session *install.Session
}

func (c client) Build(reader io.Reader, validate bool) (kube.ResourceList, error) {
	return c.session.Build(func() ([]*resource.Info, error) { return c.Client.Build(reader, validate) })
}

func (c client) Create(resources kube.ResourceList) (*kube.Result, error) {
	if c.session.LeftOut(resources) {
		return &kube.Result{}, nil
	}
	return rescue.Value(func() (*kube.Result, error) { return c.Client.Create(resources) })
}

func (c client) Delete(resources kube.ResourceList) (*kube.Result, []error) {
	if c.session.LeftOut(resources) {
		return &kube.Result{}, nil
	}
	return c.Client.Delete(resources)
}

func (c client) Update(original, target kube.ResourceList, force bool) (*kube.Result, error) {
	result, err := rescue.Value(func() (*kube.Result, error) { return c.Client.Update(original, target, force) })
	return cmp.Or(result, &kube.Result{}), err // Helm reads it after an error too
}

func (c client) Wait(resources kube.ResourceList, timeout time.Duration) error {
	return c.session.Await(install.Wait{
		Run:        func(objects []*resource.Info, left time.Duration) error { return c.Client.Wait(objects, left) },
		Unfinished: c.unready,
	}, resources, timeout)
}

// WatchUntilReady waits for one hook.
func (c client) WatchUntilReady(resources kube.ResourceList, timeout time.Duration) error {
	return c.session.Await(install.Wait{
		Run: func(objects []*resource.Info, left time.Duration) error {
			return c.Client.WatchUntilReady(objects, left)
		},
		Unfinished: func(*resource.Info, error) (string, bool) { return "", true },
	}, resources, timeout)
}

// unready repeats Helm's check for one object, because its error names none. The check gives its reason only to the log.
// See https://github.com/helm/helm/blob/v3.22.1/pkg/kube/ready.go
func (c client) unready(object *resource.Info, _ error) (state string, unready bool) {
	clients, err := c.Factory.KubernetesClientSet()
	if err != nil {
		return "", false
	}
	log := func(format string, args ...any) { state = fmt.Sprintf(format, args...) }
	checker := kube.NewReadyChecker(clients, log, kube.PausedAsReady(true))
	ready, err := checker.IsReady(c.session.Context(), object)
	if err != nil {
		return err.Error(), true
	}
	return state, !ready
}
