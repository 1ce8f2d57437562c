// Package rescue turns panics into errors, so that a fault in Seatrial costs one cell and leaves no cluster behind.
package rescue

import (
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
