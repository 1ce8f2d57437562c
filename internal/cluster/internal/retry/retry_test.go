package retry

import (
	"context"
	"errors"
	"testing"
)

func TestUntilKeepsTheLastRealError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cause, tries := errors.New("pod is Pending"), 0
	err := Until(ctx, func(ctx context.Context) error {
		if tries++; tries == 1 {
			return cause
		}
		cancel()
		return ctx.Err()
	})
	if !errors.Is(err, cause) || !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
