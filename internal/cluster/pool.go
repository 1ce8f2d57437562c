package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// The deadlines of a cluster's life.
const (
	pullTimeout   = 30 * time.Minute
	bootTimeout   = 8 * time.Minute
	resetTimeout  = time.Minute
	removeTimeout = 2 * time.Minute
)

// A Pool lends out healthy clusters. It never holds more of them than have been on loan at one time.
type Pool struct {
	provider provider
	fresh    bool
	// booting limits how many clusters start at once.
	booting chan struct{}

	mu   sync.Mutex
	idle []*Cluster
	errs []error
}

// NewPool makes a pool of the provider that the options name.
func NewPool(ctx context.Context, o Options) (*Pool, error) {
	provider, err := o.open(ctx)
	if err != nil {
		return nil, err
	}
	return &Pool{provider: provider, fresh: o.Fresh, booting: make(chan struct{}, 1)}, nil
}

// Fit sizes the pool to the host before its first loan, and returns how many cells the host can take at once.
// It may fetch the node image of release, to measure the host with.
func (p *Pool) Fit(ctx context.Context, release versions.Release) int {
	cells, boots := p.provider.room(ctx, release)
	p.booting = make(chan struct{}, boots)
	return cells
}

// Supports returns ErrUnsupported, with the reason, for a cluster that cannot be had. It starts nothing.
func (p *Pool) Supports(release versions.Release) error { return p.provider.supports(release) }

// Pull fetches what the clusters of a release are made of.
func (p *Pool) Pull(ctx context.Context, release versions.Release) error {
	if err := p.Supports(release); err != nil {
		return err
	}
	return p.provider.pull(ctx, release)
}

func key(release versions.Release, shape spec.Shape) string {
	return release.String() + " " + shape.Key()
}

// Acquire returns a cluster with nothing installed that has just been proved healthy. It tells progress each stage that it begins.
func (p *Pool) Acquire(ctx context.Context, release versions.Release, shape spec.Shape, progress func(string)) (*Cluster, error) {
	if c := p.take(key(release, shape)); c != nil {
		if c.key == key(release, shape) {
			progress("reset a used cluster")
			err := within(ctx, resetTimeout, c.reset)
			if err == nil {
				return c, nil
			}
			reason, _, _ := strings.Cut(err.Error(), "\n")
			progress("discard the cluster: " + reason)
		}
		p.discard(c)
	}
	progress("create a cluster")
	if err := cmp.Or(ctx.Err(), p.Pull(ctx, release)); err != nil {
		return nil, err
	}
	select {
	case p.booting <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	booted := sync.OnceFunc(func() { <-p.booting })
	defer booted()
	c := &Cluster{key: key(release, shape), domain: domainOf(shape), remove: func() error { return nil }}
	if err := within(ctx, bootTimeout, func(ctx context.Context) error {
		return p.provider.boot(ctx, c, release, shape, func(stage string) { booted(); progress(stage) })
	}); err != nil {
		return nil, errors.Join(err, c.delete())
	}
	return c, nil
}

// take removes an idle cluster from the pool: one with that key if there is one, else any, to make room.
func (p *Pool) take(key string) *Cluster {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	i := max(0, slices.IndexFunc(p.idle, func(c *Cluster) bool { return c.key == key }))
	c := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return c
}

// Release takes a cluster back.
func (p *Pool) Release(c *Cluster) {
	if p.fresh || c.reset == nil || c.spoiled.Load() || c.AuditError() != nil {
		p.discard(c)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// Shrink deletes one idle cluster, for a borrower who will ask for no more.
func (p *Pool) Shrink() {
	if c := p.take(""); c != nil {
		p.discard(c)
	}
}

func (p *Pool) discard(c *Cluster) {
	if err := c.delete(); err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.errs = append(p.errs, err)
	}
}

// Close deletes the idle clusters, and reports each cluster that could not be deleted.
func (p *Pool) Close() error {
	var group sync.WaitGroup
	for c := p.take(""); c != nil; c = p.take("") {
		group.Go(func() { p.discard(c) })
	}
	group.Wait()
	if err := errors.Join(p.errs...); err != nil {
		return fmt.Errorf("clean up: %w", err)
	}
	return nil
}
