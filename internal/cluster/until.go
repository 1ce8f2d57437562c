package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// final wraps an error that waiting will not cure.
type final struct{ error }

// until calls try until it succeeds or ctx ends. Unlike client-go's polls, it keeps the last error.
func until(ctx context.Context, try func(context.Context) error) error {
	var last error
	for {
		err := try(ctx)
		if err == nil || errors.As(err, &final{}) {
			return err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (%w)", last, ctx.Err())
		case <-time.After(300 * time.Millisecond):
		}
	}
}

// within runs do under a deadline.
func within(ctx context.Context, limit time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return do(ctx)
}
