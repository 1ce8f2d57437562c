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
