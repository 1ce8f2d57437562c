package cache

import (
	"context"
	"errors"
	"sync"
)

// A Memo does the work for each key once, and remembers the result. After a failure the next caller tries again.
// The zero value is ready for use.
type Memo[V any] struct {
	// Final, if set, marks the failures that are remembered too.
	Final error

	mu    sync.Mutex
	calls map[string]*call[V]
}

type call[V any] struct {
	done     chan struct{}
	answered bool // false if the work was cancelled, which says nothing to the callers that wait
	value    V
	err      error
}

// Do returns the result for key. The first caller runs work, and those who ask meanwhile share its outcome.
func (m *Memo[V]) Do(ctx context.Context, key string, work func(context.Context) (V, error)) (V, error) {
	for {
		c, first := m.join(key)
		if first {
			return m.run(ctx, key, c, work)
		}
		select {
		case <-c.done:
			if c.answered {
				return c.value, c.err
			}
		case <-ctx.Done():
			var none V
			return none, context.Cause(ctx)
		}
	}
}

func (m *Memo[V]) join(key string) (c *call[V], first bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c, ok := m.calls[key]; ok {
		return c, false
	}
	if m.calls == nil {
		m.calls = map[string]*call[V]{}
	}
	m.calls[key] = &call[V]{done: make(chan struct{})}
	return m.calls[key], true
}

func (m *Memo[V]) run(ctx context.Context, key string, c *call[V], work func(context.Context) (V, error)) (V, error) {
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		lasting := c.err == nil || errors.Is(c.err, m.Final)
		if !c.answered || !lasting {
			delete(m.calls, key)
		}
		close(c.done)
	}()
	c.value, c.err = work(ctx)
	c.answered = c.err == nil || ctx.Err() == nil
	return c.value, c.err
}
