package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/rescue"
)

var errClosed = errors.New("the image store is closed")

// tasks runs work that belongs to the Store, not to the request that asked for it:
// several nodes may wait for one download, and one that gives up must not end it for the rest.
type tasks struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	mu     sync.Mutex // orders start before stop's wait
	wg     sync.WaitGroup
}

// start runs work in the background, and hands its error to done.
func (t *tasks) start(work func(context.Context) error, done func(error)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		done(errClosed)
		return
	}
	t.wg.Go(func() { done(rescue.Do(func() error { return work(t.ctx) })) })
}

func (t *tasks) stop() {
	t.mu.Lock()
	t.cancel(errClosed)
	t.mu.Unlock()
	t.wg.Wait()
}

// share is memo.Do as a task. ctx ends only the wait for it.
func share[V any](ctx context.Context, t *tasks, memo *cache.Memo[V], key string, work func(context.Context) (V, error)) (V, error) {
	var value, none V
	done := make(chan error, 1)
	t.start(func(ctx context.Context) (err error) {
		value, err = memo.Do(ctx, key, work)
		return err
	}, func(err error) { done <- err })
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// withLimit is context.WithTimeout with a cause that names the limit.
func withLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("not done within the limit of %s", limit))
}

// interruptible ends a long read from disk when its context ends.
type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := context.Cause(i.ctx); err != nil {
		return 0, err
	}
	return i.r.Read(p)
}
