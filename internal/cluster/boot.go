package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

// A boot that has never worked is tried this many times in a run. The first failure may be that of a busy moment.
const bootAttempts = 2

// A bootRecord is how the boots of one release and shape have gone.
type bootRecord struct {
	worked   bool
	failures int
	last     error
}

// awaitTurn waits, in the order of the calls, until a boot is admitted. If a used cluster becomes spare first, it returns that.
func (p *Pool) awaitTurn(ctx context.Context, spare <-chan *Cluster) (*Cluster, error) {
	line := p.line
	var poll <-chan time.Time
	for {
		select {
		case line <- struct{}{}:
			defer func() { <-p.line }()
			line = nil
		case <-poll:
		case used := <-spare:
			return used, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if p.admission.try(true) {
			return nil, nil //nolint:nilnil // no cluster is spare, and it is this caller's turn
		}
		poll = time.After(admitPoll)
	}
}

// bootUnlessSpare makes an admitted boot. If a used cluster becomes spare before the proof begins, it returns that and gives the boot up.
func (p *Pool) bootUnlessSpare(
	ctx context.Context, request Request, spare <-chan *Cluster, progress func(string),
) (c *Cluster, used bool, _ error) {
	type result struct {
		cluster *Cluster
		err     error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	endBoot := sync.OnceFunc(p.admission.endBoot)
	started := make(chan struct{})
	request.Started = func() {
		endBoot()
		close(started)
	}
	booted := make(chan result)
	go func() {
		c, err := p.boot(ctx, request)
		endBoot()
		booted <- result{c, err}
	}()
	for proving := started; ; {
		select {
		case <-proving:
			progress("prove the cluster healthy")
			proving = nil
			spare = nil
		case r := <-booted:
			return r.cluster, false, r.err
		case c := <-spare:
			p.givenUp.Go(func() {
				if r := <-booted; r.err == nil {
					p.discard(r.cluster)
				}
			})
			return c, true, nil
		}
	}
}

func (p *Pool) boot(ctx context.Context, request Request) (*Cluster, error) {
	c := p.newCluster(request)
	if err := p.lastingBootError(c.key); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, retry.BootTimeout)
	defer cancel()
	err := rescue.Do(func() error { return p.driver.Boot(limited, c, request) })
	if ctx.Err() == nil && c.Can(spec.Disposable) {
		p.recordBoot(c.key, err)
	}
	if err != nil {
		return nil, errors.Join(err, c.delete())
	}
	if c.Can(spec.Disposable) {
		c.stopLoadBalancers = serveLoadBalancers(ctx, c.Client)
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
		record.failures++
		record.last = err
	}
	p.boots[key] = record
}

// lastingBootError returns the last failure of a boot that is not worth another try.
func (p *Pool) lastingBootError(key string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	record := p.boots[key]
	givenUp := record.failures >= bootAttempts || retry.IsPermanent(record.last)
	if record.worked || !givenUp {
		return nil
	}
	return fmt.Errorf("the same boot failed for an earlier cell: %w", record.last)
}
