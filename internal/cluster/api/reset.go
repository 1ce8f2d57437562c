package api

import (
	"context"
	"errors"
	"sync"
)

var errNewIsCheaper = errors.New("a new API server comes sooner")

// resetCosts is what the resets of a run have shown. The API server takes its time over each CRD that is deleted.
type resetCosts struct {
	mu sync.Mutex
	// tooMany is the fewest CRDs with which a reset has taken longer than a boot. It is 0 until one has.
	tooMany int
}

func (c *resetCosts) worthTrying(crds int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tooMany == 0 || crds < c.tooMany
}

func (c *resetCosts) overran(crds int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if crds > 0 && (c.tooMany == 0 || crds < c.tooMany) {
		c.tooMany = crds
	}
}

// Reset gives up once it has taken as long as the boot did. It does not begin where one with no more CRDs has given up.
func (i *instance) Reset(ctx context.Context) error {
	crds, err := i.cluster.CountCRDs(ctx)
	if err != nil {
		return err
	}
	if !i.costs.worthTrying(crds) {
		return errNewIsCheaper
	}
	ctx, cancel := context.WithTimeoutCause(ctx, i.bootTook, errNewIsCheaper)
	defer cancel()
	if err = i.cluster.RestoreBaseline(ctx); err != nil && errors.Is(context.Cause(ctx), errNewIsCheaper) {
		i.costs.overran(crds)
		return errNewIsCheaper
	}
	return err
}
