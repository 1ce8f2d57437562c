package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

const maxTroubles = 100

// Troubles returns the lab's failures while serving nodes since the last call, each one once.
func (m *Mirror) Troubles() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	troubles := m.troubles
	m.troubles = nil
	return troubles
}

func (m *Mirror) trouble(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.troubles) < maxTroubles && !slices.Contains(m.troubles, err.Error()) {
		m.troubles = append(m.troubles, err.Error())
	}
}

// failed records the end of a wait that began at start. A node that hangs up early is no trouble.
// One that hangs up after a long silence is: containerd's patience can be shorter than ours.
func (m *Mirror) failed(ctx context.Context, repo string, start time.Time, err error) {
	long := m.store.upstream.patience / 4
	switch {
	case ctx.Err() == nil:
		m.trouble(err)
	case time.Since(start) > long:
		m.trouble(fmt.Errorf("%s: a node gave up after more than %s without data", repo, long))
	}
}

// watched reports the read errors that http.ServeContent drops.
type watched struct {
	io.ReadSeeker
	report func(start time.Time, err error)
}

func (w watched) Read(p []byte) (int, error) {
	start := time.Now()
	n, err := w.ReadSeeker.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.report(start, err)
	}
	return n, err
}
