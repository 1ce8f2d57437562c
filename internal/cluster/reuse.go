package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/rescue"
)

// A Parker is a Lifecycle whose cluster can wait for a later run.
type Parker interface {
	// Park leaves the cluster running. Unless a run adopts it within idle, it is deleted. After an error, Delete is called.
	Park(ctx context.Context, idle time.Duration) error
}

// An Adopter is a Driver whose clusters are Parkers.
type Adopter interface {
	// Adopt connects c to a parked cluster that is like the one that Boot would make, or returns ErrNoneParked.
	// Like Boot, it sets c.Lifecycle as soon as there is something to delete. The cluster still has to be reset.
	Adopt(ctx context.Context, c *Cluster, request Request) error
}

// ErrNoneParked says that no earlier run has left a cluster that would do.
var ErrNoneParked = errors.New("no such cluster is parked")

// adopt returns a cluster that an earlier run has parked, or nil.
func (p *Pool) adopt(ctx context.Context, request Request, progress func(string)) *Cluster {
	adopter, can := p.driver.(Adopter)
	if !can || p.options.Reuse == 0 {
		return nil
	}
	c := p.newCluster(request)
	request.Started = func() { progress("take up the cluster of an earlier run") }
	limited, cancel := context.WithTimeout(ctx, retry.ResetTimeout)
	defer cancel()
	err := rescue.Do(func() error { return adopter.Adopt(limited, c, request) })
	if err == nil {
		c.stopLoadBalancers = serveLoadBalancers(ctx, c.Client)
		return c
	}
	if !errors.Is(err, ErrNoneParked) {
		p.reject(c, err, progress)
	}
	return nil
}

// retire parks a cluster that this run has no more use for, if the options ask for that, and otherwise deletes it.
func (p *Pool) retire(c *Cluster) {
	if parker, can := c.Lifecycle.(Parker); can && p.options.Reuse > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), retry.ResetTimeout)
		defer cancel()
		if rescue.Do(func() error { return errors.Join(c.sweep(ctx), ctx.Err()) }) == nil {
			c.stopControllers()
			if rescue.Do(func() error { return parker.Park(ctx, p.options.Reuse) }) == nil {
				return
			}
		}
	}
	p.discard(c)
}

// sweep starts the deletion of all that is not in the baseline. The next reset sees it through, and proves that nothing is left.
func (c *Cluster) sweep(ctx context.Context) error {
	now, err := c.Inventory(ctx)
	if err == nil {
		_ = c.deleteAll(ctx, c.baseline.additions(now)) // many an object has gone with its owner by its turn
	}
	return err
}
