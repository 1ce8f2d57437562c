package images

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

const maxTroubles = 100

// Troubles returns the failures that were not the add-on's while serving nodes since the last call, each one once.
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
// One that hangs up after a long silence is, since containerd may time out before the mirror does.
func (m *Mirror) failed(ctx context.Context, repo string, start time.Time, err error) {
	long := m.store.upstream.idleTimeout / 4
	switch {
	case ctx.Err() == nil:
		m.trouble(err)
	case time.Since(start) > long:
		m.trouble(fmt.Errorf("%s: a node gave up after more than %s without data", repo, long))
	}
}

// checkArchitecture notes an image for another architecture that has no index to say so. A node pulls and starts it,
// and it then runs only if the host emulates that architecture. The configuration is left at any offset.
func (m *Mirror) checkArchitecture(repo string, config io.Reader) {
	var image struct{ Architecture arch }
	_ = json.NewDecoder(io.LimitReader(config, maxDocument)).Decode(&image) // the node judges a broken one
	if image.Architecture != "" && image.Architecture != m.store.arch {
		m.trouble(fmt.Errorf("the image %s is built for %s, and this host's architecture is %s", repo, image.Architecture, m.store.arch))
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
