// Package retry has the waits and deadlines of a cluster's life.
package retry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/seatrial/seatrial/internal/debuglog"
)

// The deadlines.
const (
	PullTimeout   = 30 * time.Minute
	BootTimeout   = 8 * time.Minute
	HealthTimeout = 3 * time.Minute
	ResetTimeout  = time.Minute
	DeleteTimeout = 2 * time.Minute
)

type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// Permanent marks an error that another try will not cure.
func Permanent(err error) error { return permanent{err} }

// IsPermanent reports whether err is or wraps such an error.
func IsPermanent(err error) bool { return errors.As(err, &permanent{}) }

// Until calls try until it succeeds, fails permanently or ctx ends. Unlike client-go's polls, it keeps the last error.
func Until(ctx context.Context, try func(context.Context) error) error {
	return Every(ctx, 300*time.Millisecond, try)
}

// Soon is the pause for a cheap try that a cell waits for.
const Soon = 100 * time.Millisecond

// Every is Until with another pause between the tries.
func Every(ctx context.Context, pause time.Duration, try func(context.Context) error) error {
	var last error
	for {
		err := try(ctx)
		if err == nil || IsPermanent(err) {
			return err
		}
		if last == nil || err.Error() != last.Error() {
			debuglog.From(ctx).Debug("trying again", "error", err)
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (%w)", last, ctx.Err())
		case <-time.After(pause):
		}
	}
}

// For is Until with a time limit.
func For(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return Until(ctx, try)
}
