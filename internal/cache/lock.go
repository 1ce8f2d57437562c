package cache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"
)

// TryLock locks an existing file or folder against other runs, or fails at once if one holds it.
// The lock ends when it is closed or the process dies.
func TryLock(path string) (io.Closer, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("locking %s: %w", path, err), f.Close())
	}
	return f, nil
}

// Lock is like TryLock, but waits for the holder. It polls, because a blocking flock cannot be cancelled.
func Lock(ctx context.Context, path string) (io.Closer, error) {
	for {
		if lock, err := TryLock(path); !errors.Is(err, syscall.EWOULDBLOCK) {
			return lock, err
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, fmt.Errorf("another run holds %s: %w", path, context.Cause(ctx))
		}
	}
}
