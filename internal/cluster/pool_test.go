package cluster

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/evidence"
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

func (*fakeDriver) Supports(versions.Release) error              { return nil }
func (*fakeDriver) Pull(context.Context, versions.Release) error { return nil }
func (d *fakeDriver) Reset(context.Context) error                { d.resets++; return nil }
func (d *fakeDriver) Delete() error                              { d.deletes++; return nil }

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

func poolOf(t *testing.T, d *fakeDriver, can ...evidence.Capability) *Pool {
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
	return pool.Acquire(t.Context(), versions.Release{Minor: 34}, spec.Shape{}, func(string) {})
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
			pool := poolOf(t, d, evidence.Disposable)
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
	for _, can := range []evidence.Capability{evidence.Disposable, evidence.RunsPods} {
		synctest.Test(t, func(t *testing.T) {
			d, own := &fakeDriver{}, can == evidence.Disposable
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
