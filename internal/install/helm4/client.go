package helm4

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/kube"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/rescue"
)

// statusWorkers is how many statuses the Helm program computes at once.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/cmd/flags.go
const statusWorkers = 8

// A client leaves Helm's waits to the session, and rescues the calls that Helm makes from goroutines of its own.
type client struct {
	*kube.Client
	session *install.Session
}

func (c client) Build(reader io.Reader, validate bool) (kube.ResourceList, error) {
	return c.session.Build(func() ([]*resource.Info, error) { return c.Client.Build(reader, validate) })
}

func (c client) Create(resources kube.ResourceList, options ...kube.ClientCreateOption) (*kube.Result, error) {
	if c.session.LeftOut(resources) {
		return &kube.Result{}, nil
	}
	return rescue.Value(func() (*kube.Result, error) { return c.Client.Create(resources, options...) })
}

func (c client) Delete(resources kube.ResourceList, policy metav1.DeletionPropagation) (*kube.Result, []error) {
	if c.session.LeftOut(resources) {
		return &kube.Result{}, nil
	}
	return c.Client.Delete(resources, policy)
}

func (c client) Update(original, target kube.ResourceList, options ...kube.ClientUpdateOption) (*kube.Result, error) {
	result, err := rescue.Value(func() (*kube.Result, error) { return c.Client.Update(original, target, options...) })
	return cmp.Or(result, &kube.Result{}), err // Helm reads it after an error too
}

func (c client) GetWaiter(strategy kube.WaitStrategy) (kube.Waiter, error) {
	return c.GetWaiterWithOptions(strategy)
}

func (c client) GetWaiterWithOptions(strategy kube.WaitStrategy, options ...kube.WaitOption) (kube.Waiter, error) {
	options = append(options, kube.WithWaitContext(c.session.Context()), kube.WithStatusComputeWorkers(statusWorkers))
	helms, err := c.Client.GetWaiterWithOptions(strategy, options...)
	return waiter{helms, c.session}, err
}

type waiter struct {
	kube.Waiter
	session *install.Session
}

func (w waiter) Wait(resources kube.ResourceList, timeout time.Duration) error {
	return w.await(w.Waiter.Wait, resources, timeout)
}

func (w waiter) WaitWithJobs(resources kube.ResourceList, timeout time.Duration) error {
	return w.await(w.Waiter.WaitWithJobs, resources, timeout)
}

func (w waiter) WatchUntilReady(resources kube.ResourceList, timeout time.Duration) error {
	return w.await(w.Waiter.WatchUntilReady, resources, timeout)
}

func (w waiter) await(wait func(kube.ResourceList, time.Duration) error, resources kube.ResourceList, timeout time.Duration) error {
	run := func(objects []*resource.Info, left time.Duration) error { return wait(objects, left) }
	return w.session.Await(install.Wait{Run: run, Unfinished: namedIn}, resources, timeout)
}

// namedIn finds an object's line in the error of a wait.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/kube/statuswait.go
func namedIn(object *resource.Info, err error) (state string, named bool) {
	start := fmt.Sprintf("resource %s/%s/%s not ready. ", object.Mapping.GroupVersionKind.Kind, object.Namespace, object.Name)
	_, rest, named := strings.Cut(err.Error(), start)
	state, _, _ = strings.Cut(rest, "\n")
	return state, named
}
