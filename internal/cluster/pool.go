package cluster

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// Options say how a pool makes clusters.
type Options struct {
	// NodeImage replaces the official image. "{minor}" in it stands for "1.34", and "{version}" for "v1.34.11".
	NodeImage string
	Offline   bool
	// Fresh gives each cell a new cluster.
	Fresh bool
}

// A Pool lends out healthy clusters. It never holds more of them than have been on loan at one time.
type Pool struct {
	// Images is what the clusters pull from. Set it before the first Acquire.
	Images *images.Store

	options Options
	engine  *engine
	// booting limits how many clusters start at once, because kind gives a node a fixed 30 s.
	booting chan struct{}

	mu   sync.Mutex
	idle []*Cluster
	errs []error
}

// NewPool finds the container engine.
func NewPool(ctx context.Context, options Options) (*Pool, error) {
	engine, err := findEngine(ctx)
	if err != nil {
		return nil, err
	}
	boots := max(2, runtime.NumCPU()/2)
	if engine.program == "podman" {
		boots = 1 // it does not survive two clusters creating kind's network at once
	}
	return &Pool{options: options, engine: engine, booting: make(chan struct{}, boots)}, nil
}

// Engine is "docker" or "podman".
func (p *Pool) Engine() string { return p.engine.program }

// Image is the node image for a release.
func (p *Pool) Image(release versions.Release) string {
	if p.options.NodeImage == "" {
		return release.Image
	}
	return strings.NewReplacer("{minor}", release.String(), "{version}", release.Version).Replace(p.options.NodeImage)
}

// Pull makes sure that this host can run a release and has its node image.
func (p *Pool) Pull(ctx context.Context, release versions.Release) error {
	if err := p.engine.supports(release); err != nil {
		return err
	}
	return p.engine.pull(ctx, p.Image(release), p.options.Offline)
}

func key(release versions.Release, shape spec.Shape) string {
	return release.String() + " " + shape.Key()
}

// Acquire returns a cluster with nothing installed that has just been proved healthy. It tells progress what it waits for.
func (p *Pool) Acquire(ctx context.Context, release versions.Release, shape spec.Shape, progress func(string)) (*Cluster, error) {
	if c := p.take(key(release, shape)); c != nil {
		if c.key == key(release, shape) {
			progress("reset a used cluster")
			err := c.reset(ctx)
			if err == nil {
				return c, nil
			}
			reason, _, _ := strings.Cut(err.Error(), "\n")
			progress("discard the cluster: " + reason)
		}
		p.discard(c)
	}
	progress("create a cluster")
	if err := p.Pull(ctx, release); err != nil {
		return nil, err
	}
	select {
	case p.booting <- struct{}{}:
		defer func() { <-p.booting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return p.boot(ctx, release, shape, progress)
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
	if p.options.Fresh || c.spoiled.Load() || c.AuditError() != nil {
		p.discard(c)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// Keep leaves a cluster running for the user. It can pull no more images.
func (p *Pool) Keep(c *Cluster) { c.disconnect() }

// Shrink deletes one idle cluster, for a borrower who will ask for no more.
func (p *Pool) Shrink() {
	if c := p.take(""); c != nil {
		p.discard(c)
	}
}

func (p *Pool) discard(c *Cluster) {
	err := c.delete()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.errs = append(p.errs, err)
}

// Close deletes the idle clusters, and reports each cluster that could not be deleted.
func (p *Pool) Close() error {
	var group sync.WaitGroup
	for c := p.take(""); c != nil; c = p.take("") {
		group.Go(func() { p.discard(c) })
	}
	group.Wait()
	if err := errors.Join(p.errs...); err != nil {
		return fmt.Errorf("%w; `seatrial clean` tries again", err)
	}
	return nil
}
