package install

import (
	"context"

	"github.com/seatrial/seatrial/internal/rescue"
)

// A Tester is an Installer whose packages can hold tests.
type Tester interface {
	// Tests returns the tests' objects as the installed release has them. A render may give them other names each time.
	Tests(s *Session) ([]Document, error)
	// Test runs the tests, except the objects that have one of these names. It stops at the first failure.
	Test(s *Session, except []string) error
}

// Tests lists the tests of the release that is installed at the target.
func Tests(ctx context.Context, t Target, with Tester) ([]Document, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return rescue.Interruptible(ctx, func() ([]Document, error) { return with.Tests(newSession(ctx, t)) })
}

// Test runs the tests of the release that is installed at the target. The target's timeout holds for each.
func Test(ctx context.Context, t Target, with Tester, except []string) Outcome {
	return operate(ctx, t, func(s *Session) error { return with.Test(s, except) })
}
