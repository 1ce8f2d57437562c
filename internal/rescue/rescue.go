// Package rescue turns panics into errors, so that a fault in Seatrial costs one cell and leaves no cluster behind.
package rescue

import (
	"context"
	"fmt"
	"runtime/debug"
)

// Do calls work, and returns its panic as an error. A goroutine needs a call of its own.
func Do(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in Seatrial itself: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// Value is Do for work that has a result.
func Value[T any](work func() (T, error)) (result T, err error) {
	err = Do(func() (err error) {
		result, err = work()
		return err
	})
	return result, err
}

// Interruptible returns when work does or ctx ends. It is for libraries that take no context, and it rescues their panics.
func Interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = Value(work)
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return none, context.Cause(ctx)
}
