package install

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/rescue"
)

// An Outcome is how a run of an installer ended. The fields are those of evidence.Operation.
type Outcome struct {
	Errors    []string
	Failures  []evidence.Failure
	TimedOut  bool
	Responses []evidence.Response
	// Omissions has what the tool would also have done on a cluster with pods.
	Omissions []evidence.Omission
}

// Install installs the package. render is what Render has just returned for the same target.
func (p *Package) Install(ctx context.Context, t Target, render Render) Outcome {
	return p.put(ctx, t, render, render.Installer.Install, "pre-install", "post-install")
}

// Upgrade puts the package in the place of the release that is there. render is what Render has just returned.
func (p *Package) Upgrade(ctx context.Context, t Target, render Render) Outcome {
	tool := render.Installer.Install
	if upgrader, ok := render.Installer.(Upgrader); ok {
		tool = upgrader.Upgrade
	}
	return p.put(ctx, t, render, tool, "pre-install", "post-install", "pre-upgrade", "post-upgrade")
}

// Uninstall removes the package. installed is the render that went in.
func (p *Package) Uninstall(ctx context.Context, t Target, installed Render) Outcome {
	return operate(ctx, t, func(s *Session) error {
		if installed.Installer == nil {
			return nil // nothing went in
		}
		return installed.Installer.Uninstall(s, p, installed)
	})
}

// Rollback returns the release to its revision before.
func (p *Package) Rollback(ctx context.Context, t Target, with Rollbacker) Outcome {
	return operate(ctx, t, func(s *Session) error { return with.Rollback(s, p) })
}

// TryOldValues makes a dry run of an upgrade that reuses the old values. It returns the failures that values can bring about.
func (p *Package) TryOldValues(ctx context.Context, t Target, with ValueReuser) []evidence.Failure {
	outcome := operate(ctx, t, func(s *Session) error { return with.TryOldValues(s, p) })
	// A kind may be missing only because a dry run applies no CRDs.
	return slices.DeleteFunc(outcome.Failures, func(f evidence.Failure) bool {
		return f.Kind == evidence.NoMatch || f.Kind == evidence.AlreadyOwned
	})
}

// put runs the tool, unless the package is unfit to hand to it. A hook counts as content only if it is for one of the events.
func (p *Package) put(ctx context.Context, t Target, render Render, tool func(*Session, *Package, Render) error, events ...string) Outcome {
	return operate(ctx, t, func(s *Session) error {
		if p.broken != nil || render.failed(evidence.RenderTimedOut) || render.failed(evidence.NotRun) {
			return render.Err
		}
		if i := slices.IndexFunc(render.Documents, func(d Document) bool { return d.read.Oversized }); i >= 0 {
			return Failed(evidence.Malformed, fmt.Errorf("%s: a document %s", render.Documents[i].File, render.Documents[i].Problem))
		}
		_, rendered := render.Installer.(Renderer)
		goesIn := func(d Document) bool {
			return len(d.Hooks) == 0 || d.IsHook(events...) || d.IsHook("PreSync", "Sync", "PostSync")
		}
		if rendered && render.Err == nil && !slices.ContainsFunc(render.Documents, goesIn) {
			return Failed(evidence.Empty, errors.New("the package holds no object to install"))
		}
		return tool(s, p, render)
	})
}

// operate returns when the tool does or ctx ends. A tool that goes on after that can no longer reach the cluster.
func operate(ctx context.Context, t Target, tool func(*Session) error) Outcome {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := newSession(ctx, t)
	_, err := rescue.Interruptible(ctx, func() (struct{}, error) { return struct{}{}, tool(s) })

	s.mu.Lock()
	defer s.mu.Unlock()
	outcome := Outcome{Responses: slices.Clone(s.responses), Omissions: slices.Clone(s.omissions)}
	if err == nil || ctx.Err() != nil {
		return outcome
	}
	outcome.Failures = slices.Clone(s.unfinished)
	for _, each := range split(err) {
		outcome.Errors = append(outcome.Errors, each.Error())
		outcome.Failures = append(outcome.Failures, failuresIn(each)...)
	}
	// A request that the API server failed, say on a webhook that does not answer, can be worded as a timeout too.
	serverFailed := slices.ContainsFunc(outcome.Responses, func(r evidence.Response) bool {
		return !r.Warning && r.Code >= http.StatusInternalServerError
	})
	outcome.TimedOut = !serverFailed && slices.ContainsFunc(outcome.Errors, timedOut.MatchString)
	return outcome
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
