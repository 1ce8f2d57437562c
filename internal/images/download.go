package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/seatrial/seatrial/internal/cache"
)

// A download is a blob on its way into the cache. Nodes read it from the disk as it grows,
// because containerd gives up on a response that stays silent for as long as a large layer takes.
// See https://github.com/containerd/containerd/blob/v2.0.0/internal/cri/server/images/image_pull.go
type download struct {
	path string // in the cache
	size int64

	mu       sync.Mutex
	current  string // where the bytes are now
	readable int64  // stays below size until the digest is known to hold
	ended    bool
	err      error
	changed  chan struct{}
}

func newDownload(path string, size int64) *download {
	return &download{path: path, size: size, current: path, changed: make(chan struct{})}
}

// fill writes body to the cache.
func (d *download) fill(c cache.Dir, body io.Reader) (err error) {
	f, err := c.Create(d.path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Cleanup()) }()

	var written int64
	buf := make([]byte, 128<<10)
	for {
		n, readErr := body.Read(buf)
		if written += int64(n); written > d.size {
			return fmt.Errorf("it is longer than the %d bytes that its manifest says", d.size)
		}
		if _, err := f.Write(buf[:n]); err != nil {
			return cache.WriteError(err)
		}
		if errors.Is(readErr, io.EOF) {
			break
		} else if readErr != nil {
			return readErr
		}
		d.update(func() {
			d.current = f.Name()
			d.readable = min(written, d.size-1)
		})
	}
	if written < d.size {
		return fmt.Errorf("it has %d bytes, and its manifest says %d", written, d.size)
	}
	if err := f.Sync(); err != nil { // the slow part of the next step, kept outside the lock
		return cache.WriteError(err)
	}
	d.update(func() {
		if err = f.CloseAtomicallyReplace(); err == nil {
			d.current = d.path
		}
	})
	return err
}

func (d *download) end(err error) {
	d.update(func() {
		d.ended = true
		d.err = err
		if err == nil {
			d.readable = d.size
		}
	})
}

func (d *download) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	close(d.changed)
	d.changed = make(chan struct{})
}

// state reports whether the download has ended, and how.
func (d *download) state() (ended bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ended, d.err
}

// await waits until the byte at offset can be read or the download ends.
func (d *download) await(ctx context.Context, offset int64) error {
	for {
		d.mu.Lock()
		readable, ended, err, changed := d.readable, d.ended, d.err, d.changed
		d.mu.Unlock()
		if ended || readable > offset {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// follow opens the blob once its first byte is there, so that a refusal is an error here.
func (d *download) follow(ctx context.Context) (io.ReadSeekCloser, error) {
	if err := d.await(ctx, 0); err != nil {
		return nil, err
	}
	d.mu.Lock()
	f, err := os.Open(d.current)
	d.mu.Unlock()
	if err != nil {
		cause := d.await(ctx, d.size) // a download that fails removes its file
		return nil, errors.Join(cause, err)
	}
	return struct {
		io.ReadSeeker
		io.Closer
	}{io.NewSectionReader(follower{ctx, d, f}, 0, d.size), f}, nil
}

// A follower reads a download's file, waiting for bytes that have not arrived.
type follower struct {
	ctx      context.Context
	download *download
	file     *os.File
}

func (f follower) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.download.await(f.ctx, offset+int64(len(p))-1); err != nil {
		return 0, err
	}
	return f.file.ReadAt(p, offset)
}
