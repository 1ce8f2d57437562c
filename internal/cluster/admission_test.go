package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/kubernetes/fake"

	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// A host takes a minute over each boot, and has the load that a test gives it.
type host struct {
	*fakeDriver
	load                   atomic.Pointer[Load]
	begun, booted, deleted atomic.Int32
}

func (*host) Capacity(context.Context, versions.Kubernetes) (cells, boots int) { return 6, 2 }
func (h *host) Load() (Load, bool)                                             { return *h.load.Load(), true }
func (*host) Close() error                                                     { return nil }
func (*host) Reset(context.Context) error                                      { return nil }
func (h *host) Delete() error                                                  { h.deleted.Add(1); return nil }

func (h *host) Boot(ctx context.Context, c *Cluster, request Request) error {
	c.Lifecycle, c.Client = h, fake.NewClientset()
	h.begun.Add(1)
	select {
	case <-time.After(time.Minute):
	case <-ctx.Done():
		return ctx.Err()
	}
	request.Started()
	h.booted.Add(1)
	return nil
}

// borrow has count cells ask a host for clusters, and keep them until the test ends.
func borrow(t *testing.T, load Load, asked, count int) (*host, *Pool, chan *Cluster) {
	h := &host{fakeDriver: &fakeDriver{}}
	h.load.Store(&load)
	pool := poolOf(t, h.fakeDriver, spec.Disposable)
	pool.driver = h
	pool.Fit(t.Context(), versions.Kubernetes{}, asked)
	lent := make(chan *Cluster, count)
	var cells sync.WaitGroup
	for range count {
		cells.Go(func() {
			if c, err := acquire(t, pool); err == nil {
				lent <- c
			}
		})
	}
	t.Cleanup(func() {
		cells.Wait()
		for len(lent) > 0 {
			pool.Release(<-lent)
		}
	})
	return h, pool, lent
}

const plenty = 64 << 30

func TestCellsAreAdmittedByWhatIsMeasured(t *testing.T) {
	for name, c := range map[string]struct {
		load              Load
		asked             int
		firstBoots, cells int
	}{
		"a calm host":                {Load{0.2, plenty}, 0, 2, 6},
		"a busy host":                {Load{0.95, plenty}, 0, 1, 2},
		"little memory":              {Load{0.2, 1 << 30}, 0, 1, 1},
		"a number that a user gives": {Load{0.95, 1 << 30}, 6, 1, 6},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h, _, lent := borrow(t, c.load, c.asked, 6)
				time.Sleep(30 * time.Second)
				first := int(h.begun.Load())
				time.Sleep(7 * time.Minute)
				if first != c.firstBoots || len(lent) != c.cells {
					t.Errorf("%d booted at once and %d cells run, want %d and %d", first, len(lent), c.firstBoots, c.cells)
				}
			})
		})
	}
}

func TestAUsedClusterIsNotLentWhileTheHostIsStarved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, pool, lent := borrow(t, Load{0.2, plenty}, 0, 3)
		time.Sleep(5 * time.Minute)
		h.load.Store(&Load{0.95, plenty})
		pool.Release(<-lent)
		go func() {
			c, _ := acquire(t, pool)
			lent <- c
		}()
		time.Sleep(time.Minute)
		starved := len(lent)
		h.load.Store(&Load{0.8, plenty})
		time.Sleep(time.Second)
		if starved != 2 || len(lent) != 3 || h.begun.Load() != 3 {
			t.Errorf("%d cells ran on the starved host and %d after, on %d clusters", starved, len(lent), h.begun.Load())
		}
	})
}

func TestASpareClusterGoesToWhoeverWaitsAndElseEndsABoot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// One has its cluster, the next boots, and the last waits for its turn.
		h, pool, lent := borrow(t, Load{0.95, plenty}, 0, 3)
		time.Sleep(90 * time.Second)
		synctest.Wait()
		first := <-lent
		for givenUp := range int32(2) {
			pool.Release(first)
			pool.Shrink()
			if next := <-lent; next != first {
				t.Fatal("it has waited for a boot")
			}
			synctest.Wait()
			if h.begun.Load() != 2 || h.deleted.Load() != givenUp {
				t.Errorf("%d boots were begun and %d given up", h.begun.Load(), h.deleted.Load())
			}
		}
		pool.Release(first)
	})
}
