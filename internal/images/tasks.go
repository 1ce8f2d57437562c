package images

import (
	"context"
	"errors"
	"sync"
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

func newTasks() *tasks {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &tasks{ctx: ctx, cancel: cancel}
}

func (t *tasks) start(work func(context.Context)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		return errClosed
	}
	t.wg.Go(func() { work(t.ctx) })
	return nil
}

func (t *tasks) stop() {
	t.mu.Lock()
	t.cancel(errClosed)
	t.mu.Unlock()
	t.wg.Wait()
}

// A memo does the work for each key once. It remembers results and ErrMissing; after any other
// failure the next caller tries again. The zero value is ready for use.
type memo[V any] struct {
	mu    sync.Mutex
	calls map[string]*call[V]
}

type call[V any] struct {
	done  chan struct{}
	value V
	err   error
}

func (m *memo[V]) do(ctx context.Context, t *tasks, key string, work func(context.Context) (V, error)) (V, error) {
	var none V
	c, err := m.join(t, key, work)
	if err != nil {
		return none, err
	}
	select {
	case <-c.done:
		return c.value, c.err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

func (m *memo[V]) join(t *tasks, key string, work func(context.Context) (V, error)) (*call[V], error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c, ok := m.calls[key]; ok {
		return c, nil
	}
	c := &call[V]{done: make(chan struct{})}
	err := t.start(func(ctx context.Context) {
		defer close(c.done)
		c.value, c.err = work(ctx)
		if c.err != nil && !errors.Is(c.err, ErrMissing) {
			m.mu.Lock()
			defer m.mu.Unlock()
			delete(m.calls, key)
		}
	})
	if err != nil {
		return nil, err
	}
	if m.calls == nil {
		m.calls = map[string]*call[V]{}
	}
	m.calls[key] = c
	return c, nil
}
