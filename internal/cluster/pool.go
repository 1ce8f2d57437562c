package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// A boot that has never worked is tried this many times in a run. The first failure may be that of a busy moment.
const bootAttempts = 2

// A Pool lends out healthy clusters. It never holds more of them than have been on loan at one time.
type Pool struct {
	provider Provider
	driver   Driver
	options  Options
	// booting limits how many clusters start at once.
	booting chan struct{}

	mu     sync.Mutex
	idle   []*Cluster
	boots  map[string]bootRecord
	spares map[string]chan *Cluster
	// errs are the failures to delete a cluster.
	errs []error
}

// A bootRecord is how the boots of one release and shape have gone.
type bootRecord struct {
	worked   bool
	failures int
	last     error
}

// NewPool makes a pool of the provider's clusters. It first removes the files that killed runs have left.
func (p Provider) NewPool(ctx context.Context, o Options) (*Pool, error) {
	_, _ = folder.RemoveOrphans(folder.Filter{}, folder.Folder.Remove) // failures are for `seatrial clean` to report
	driver, err := p.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	return &Pool{
		provider: p, driver: driver, options: o,
		booting: make(chan struct{}, 1), boots: map[string]bootRecord{}, spares: map[string]chan *Cluster{},
	}, nil
}

// Fit sizes the pool to the host before its first loan, and returns how many cells the host can take at once.
// It may fetch the node image of release, to measure the host with.
func (p *Pool) Fit(ctx context.Context, release versions.Release) int {
	cells, boots := p.driver.Capacity(ctx, release)
	p.booting = make(chan struct{}, boots)
	return cells
}

// Supports returns ErrUnsupported, with the reason, for a cluster that cannot be had. It starts nothing.
func (p *Pool) Supports(release versions.Release) error { return p.driver.Supports(release) }

// Pull fetches what the clusters of a release are made of.
func (p *Pool) Pull(ctx context.Context, release versions.Release) error {
	if err := p.Supports(release); err != nil {
		return err
	}
	return p.driver.Pull(ctx, release)
}

func key(release versions.Release, shape spec.Shape) string {
	return release.String() + " " + shape.Key()
}

// Acquire returns a cluster with nothing installed that has just been proved healthy.
// It tells progress each stage that it begins.
func (p *Pool) Acquire(ctx context.Context, release versions.Release, shape spec.Shape, progress func(string)) (*Cluster, error) {
	release = shape.Boots(release)
	request := Request{Release: release, Shape: shape}
	used := p.take(key(release, shape))
	if used != nil && used.key != key(release, shape) {
		p.giveUp(used, p.discard)
		used = nil
	}
	if used == nil {
		used = p.adopt(ctx, request, progress)
	}
	for {
		if used != nil {
			progress("reset a used cluster")
			err := reset(ctx, used)
			if err == nil {
				return used, nil
			}
			p.reject(used, err, progress)
		}
		progress("create a cluster")
		if err := cmp.Or(ctx.Err(), p.Pull(ctx, release)); err != nil {
			return nil, err
		}
		debuglog.From(ctx).Debug("waiting for a turn to boot", "booting", len(p.booting))
		select {
		case p.booting <- struct{}{}:
			endTurn := sync.OnceFunc(func() { <-p.booting })
			defer endTurn()
			request.Started = func() {
				endTurn()
				progress("prove the cluster healthy")
			}
			return p.boot(ctx, request)
		case used = <-p.spare(key(release, shape)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// spare leads from a borrower who has no more use for a cluster to one who waits for a turn to boot its like.
func (p *Pool) spare(key string) chan *Cluster {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spares[key] == nil {
		p.spares[key] = make(chan *Cluster)
	}
	return p.spares[key]
}

// giveUp hands a cluster to a borrower who would have to boot one, or else to end.
func (p *Pool) giveUp(c *Cluster, end func(*Cluster)) {
	select {
	case p.spare(c.key) <- c:
	default:
		end(c)
	}
}

func (p *Pool) reject(c *Cluster, why error, progress func(string)) {
	reason, _, _ := strings.Cut(why.Error(), "\n")
	progress("discard the cluster: " + reason)
	p.discard(c)
}

func reset(ctx context.Context, c *Cluster) error {
	ctx, cancel := context.WithTimeout(ctx, retry.ResetTimeout)
	defer cancel()
	return rescue.Do(func() error { return c.Lifecycle.Reset(ctx) })
}

func (p *Pool) newCluster(request Request) *Cluster {
	return &Cluster{Capabilities: p.provider.Capabilities, Mirror: p.options.Images.Mirror(), key: key(request.Release, request.Shape)}
}

func (p *Pool) boot(ctx context.Context, request Request) (*Cluster, error) {
	c := p.newCluster(request)
	if err := p.hopeless(c.key); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, retry.BootTimeout)
	defer cancel()
	err := rescue.Do(func() error { return p.driver.Boot(limited, c, request) })
	if ctx.Err() == nil && c.Can(evidence.Disposable) {
		p.recordBoot(c.key, err)
	}
	if err != nil {
		return nil, errors.Join(err, c.delete())
	}
	if c.Can(evidence.Disposable) {
		c.stopLoadBalancers = serveLoadBalancers(c.Client)
	}
	return c, nil
}

func (p *Pool) recordBoot(key string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	record := p.boots[key]
	if err == nil {
		record.worked = true
	} else {
		record.failures, record.last = record.failures+1, err
	}
	p.boots[key] = record
}

// hopeless returns the last failure of a boot that is not worth another try.
func (p *Pool) hopeless(key string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	record := p.boots[key]
	givenUp := record.failures >= bootAttempts || retry.IsPermanent(record.last)
	if record.worked || !givenUp {
		return nil
	}
	return fmt.Errorf("the same boot failed for an earlier cell: %w", record.last)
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
	if p.options.Fresh || !c.Can(evidence.Disposable) || c.Dirty() || c.AuditError() != nil {
		p.discard(c)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// Shrink gives up one idle cluster, for a borrower who will ask for no more.
func (p *Pool) Shrink() {
	if c := p.take(""); c != nil {
		p.giveUp(c, p.retire)
	}
}

func (p *Pool) discard(c *Cluster) {
	if err := c.delete(); err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.errs = append(p.errs, err)
	}
}

// Close deletes or parks the idle clusters, and reports each cluster that could not be deleted.
func (p *Pool) Close() error {
	var group sync.WaitGroup
	for c := p.take(""); c != nil; c = p.take("") {
		group.Go(func() { p.retire(c) })
	}
	group.Wait()
	if err := errors.Join(p.errs...); err != nil {
		return fmt.Errorf("clean up: %w", err)
	}
	return nil
}
