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
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// A Pool lends out healthy clusters. It never holds more of them than have been asked for at one time.
type Pool struct {
	provider  Provider
	driver    Driver
	options   Options
	admission admission
	// line is held by the first of those who wait for a turn to boot.
	line chan struct{}
	// givenUp are the boots that a used cluster has made needless.
	givenUp sync.WaitGroup

	mu     sync.Mutex
	idle   []*Cluster
	boots  map[string]bootRecord
	spares map[string]spares
	// errs are the failures to delete a cluster.
	errs []error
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
		admission: admission{mostBoots: 1}, line: make(chan struct{}, 1),
		boots: map[string]bootRecord{}, spares: map[string]spares{},
	}, nil
}

// Fit sizes the pool to the host before its first loan, and returns how many cells may ask for a cluster at once.
// Each gets one when the host has room. If asked is not 0, it is that number, and only boots wait for room.
// Fit may fetch the node image of release, to measure the host with.
func (p *Pool) Fit(ctx context.Context, release versions.Kubernetes, asked int) int {
	cells, boots := p.driver.Capacity(ctx, release)
	p.admission.gauge, _ = p.driver.(Gauge)
	p.admission.mostBoots = boots
	p.admission.least = cmp.Or(asked, leastCells)
	p.admission.asked = asked > 0
	return cmp.Or(asked, cells)
}

// Supports returns ErrUnsupported, with the reason, for a cluster that cannot be had. It starts nothing.
func (p *Pool) Supports(release versions.Kubernetes) error { return p.driver.Supports(release) }

// Pull fetches what the clusters of a release are made of.
func (p *Pool) Pull(ctx context.Context, release versions.Kubernetes) error {
	if err := p.Supports(release); err != nil {
		return err
	}
	return p.driver.Pull(ctx, release)
}

func key(release versions.Kubernetes, shape spec.Shape) string {
	return release.String() + " " + shape.Key()
}

// Acquire returns a cluster with nothing installed that has just been proved healthy.
// It tells progress each stage that it begins.
func (p *Pool) Acquire(ctx context.Context, release versions.Kubernetes, shape spec.Shape, progress func(string)) (*Cluster, error) {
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
	c, err := p.obtain(ctx, request, used, progress)
	if err == nil {
		c.endLoan = sync.OnceFunc(p.admission.endCell)
	}
	return c, err
}

// obtain resets a used cluster, if there is one or one becomes spare, and else boots one. The result has been admitted.
func (p *Pool) obtain(ctx context.Context, request Request, used *Cluster, progress func(string)) (_ *Cluster, err error) {
	spare := p.sparesOf(key(request.Release, request.Shape))
	for {
		if used != nil {
			progress("reset a used cluster")
			// The reset comes first, since it takes the last add-on's load off the host.
			if err = reset(ctx, used); err == nil {
				err = p.admission.admitCell(ctx)
			}
			if err == nil {
				return used, nil
			}
			p.reject(used, err, progress)
		}
		progress("create a cluster")
		if err := cmp.Or(ctx.Err(), p.Pull(ctx, request.Release)); err != nil {
			return nil, err
		}
		debuglog.From(ctx).Debug("waiting for a turn to boot")
		if used, err = p.awaitTurn(ctx, spare.waiting); err != nil {
			return nil, err
		} else if used != nil {
			continue
		}
		debuglog.From(ctx).Debug("booting", "host", &p.admission)
		c, isUsed, err := p.bootUnlessSpare(ctx, request, spare.booting, progress)
		if err == nil && !isUsed {
			return c, nil
		}
		p.admission.endCell()
		if err != nil {
			return nil, err
		}
		used = c
	}
}

// spares lead from a borrower who has no more use for a cluster to those who wait for its like.
type spares struct {
	// waiting leads to those who have no turn to boot yet.
	waiting, booting chan *Cluster
}

func (p *Pool) sparesOf(key string) spares {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, made := p.spares[key]; !made {
		p.spares[key] = spares{make(chan *Cluster), make(chan *Cluster)}
	}
	return p.spares[key]
}

// giveUp hands a cluster to a borrower who would have to boot one, or else to one whose boot has begun, or else to end.
func (p *Pool) giveUp(c *Cluster, end func(*Cluster)) {
	to := p.sparesOf(c.key)
	for _, borrower := range []chan *Cluster{to.waiting, to.booting} {
		select {
		case borrower <- c:
			return
		default:
		}
	}
	end(c)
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
	endLoan := c.endLoan // the next borrower sets its own
	defer endLoan()
	if p.options.Fresh || !c.Can(spec.Disposable) || c.Dirty() || c.AuditError() != nil {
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
	var unclosed error
	if p.admission.gauge != nil {
		unclosed = p.admission.gauge.Close()
	}
	group.Wait()
	p.givenUp.Wait()
	if err := errors.Join(append(p.errs, unclosed)...); err != nil {
		return fmt.Errorf("clean up: %w", err)
	}
	return nil
}
