package cluster

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// A fakeDriver's boots end with its results in turn, and then succeed.
type fakeDriver struct {
	Driver
	results                []error
	boots, resets, deletes int
}

var errPanic = errors.New("panic")

func (*fakeDriver) Supports(versions.Kubernetes) error              { return nil }
func (*fakeDriver) Pull(context.Context, versions.Kubernetes) error { return nil }
func (d *fakeDriver) Reset(context.Context) error                   { d.resets++; return nil }
func (d *fakeDriver) Delete() error                                 { d.deletes++; return nil }

func (d *fakeDriver) Boot(_ context.Context, c *Cluster, _ Request) error {
	c.Lifecycle, c.Client = d, fake.NewClientset(balanced("web", nil))
	if d.boots++; d.boots > len(d.results) {
		return nil
	}
	if errors.Is(d.results[d.boots-1], errPanic) {
		panic(errPanic)
	}
	return d.results[d.boots-1]
}

func poolOf(t *testing.T, d *fakeDriver, can ...spec.Capability) *Pool {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	store, err := images.Open(images.Options{CacheDir: t.TempDir(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	provider := Provider{Capabilities: can, Open: func(context.Context, Options) (Driver, error) { return d, nil }}
	pool, err := provider.NewPool(t.Context(), Options{Images: store})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(pool.Close(), store.Close()); err != nil || d.deletes != d.boots {
			t.Errorf("%d of %d clusters were deleted: %v", d.deletes, d.boots, err)
		}
	})
	return pool
}

func acquire(t *testing.T, pool *Pool) (*Cluster, error) {
	return pool.Acquire(t.Context(), versions.Kubernetes{Minor: 34}, spec.Shape{}, func(string) {})
}

func TestABootThatNeverWorksIsNotTriedForEveryCell(t *testing.T) {
	failure := errors.New("no node")
	for name, c := range map[string]struct {
		results       []error
		boots, failed int
	}{
		"for no known reason":  {[]error{failure, failure}, 2, 5},
		"for a lasting reason": {[]error{retry.Permanent(failure)}, 1, 5},
		"once":                 {[]error{failure}, 5, 1},
		"by a panic":           {[]error{errPanic}, 5, 1},
		"after it has worked":  {[]error{nil, retry.Permanent(failure), failure, failure}, 5, 3},
	} {
		t.Run(name, func(t *testing.T) {
			d, failed := &fakeDriver{results: c.results}, 0
			pool := poolOf(t, d, spec.Disposable)
			for range 5 {
				if cluster, err := acquire(t, pool); err != nil {
					failed++
				} else {
					cluster.MarkDirty()
					pool.Release(cluster)
				}
			}
			if d.boots != c.boots || failed != c.failed {
				t.Errorf("%d boots and %d failed cells, want %d and %d", d.boots, failed, c.boots, c.failed)
			}
		})
	}
}

func TestOnlySeatrialsOwnClustersAreReusedAndGetLoadBalancers(t *testing.T) {
	for _, can := range []spec.Capability{spec.Disposable, spec.RunsPods} {
		synctest.Test(t, func(t *testing.T) {
			d, own := &fakeDriver{}, can == spec.Disposable
			pool := poolOf(t, d, can)
			for range 2 {
				c, err := acquire(t, pool)
				if err != nil {
					t.Fatal(err)
				}
				synctest.Wait()
				service, err := c.Client.CoreV1().Services("n").Get(t.Context(), "web", metav1.GetOptions{})
				if err != nil || (len(service.Status.LoadBalancer.Ingress) == 1) != own {
					t.Errorf("with %s, the Service is %v: %v", can, service, err)
				}
				pool.Release(c)
			}
			if reused := d.resets == 1 && d.boots == 1; reused != own {
				t.Errorf("with %s, there were %d boots and %d resets", can, d.boots, d.resets)
			}
		})
	}
}

// A parkingDriver has one parked cluster, whose reset ends with stale.
type parkingDriver struct {
	*fakeDriver
	stale  error
	parked int
}

func (d *parkingDriver) Reset(context.Context) error               { d.resets++; return d.stale }
func (d *parkingDriver) Park(context.Context, time.Duration) error { d.parked++; return nil }

func (d *parkingDriver) Adopt(_ context.Context, c *Cluster, _ Request) error {
	c.Lifecycle, c.Client = d, fake.NewClientset()
	return nil
}

func TestAParkedClusterIsProvedBeforeItIsLent(t *testing.T) {
	for name, c := range map[string]struct {
		reuse time.Duration
		stale error
		dirty bool
		// want is the numbers of resets, boots, deletions and clusters parked.
		want [4]int
	}{
		"healthy":         {reuse: time.Hour, want: [4]int{1, 0, 0, 1}},
		"unhealthy":       {reuse: time.Hour, stale: errors.New("no DNS"), want: [4]int{1, 1, 2, 0}},
		"harmed by a run": {reuse: time.Hour, dirty: true, want: [4]int{1, 0, 1, 0}},
		"not asked for":   {want: [4]int{0, 1, 1, 0}},
	} {
		d := &parkingDriver{fakeDriver: &fakeDriver{}, stale: c.stale}
		pool := poolOf(t, &fakeDriver{}, spec.Disposable)
		pool.driver, pool.options.Reuse = d, c.reuse
		lent, err := acquire(t, pool)
		if err != nil {
			t.Fatal(err)
		}
		if c.dirty {
			lent.MarkDirty()
		}
		pool.Release(lent)
		pool.Shrink()
		if got := [4]int{d.resets, d.boots, d.deletes, d.parked}; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
