package install

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	utilerrors "k8s.io/apimachinery/pkg/util/errors"

	"github.com/seatrial/seatrial/internal/evidence"
)

// An Outcome is how a run of Helm or kubectl ended.
type Outcome struct {
	Errors    []string
	TimedOut  bool
	Responses []evidence.Response
}

// Install installs the package, or upgrades what is there, as `helm upgrade --install` or `kubectl apply` would.
// render is what Render has just returned for the same target.
func (p *Package) Install(ctx context.Context, t Target, render Render) Outcome {
	return operate(ctx, t, func(s *session) error {
		switch i := slices.IndexFunc(render.Documents, func(d Document) bool { return d.oversized }); {
		case i >= 0:
			return fmt.Errorf("error parsing %s: a document %s", render.Documents[i].File, render.Documents[i].Problem)
		case p.IsChart() && !t.GitOps:
			return p.helmInstall(s, t)
		case render.err != nil:
			return render.err
		case t.GitOps:
			return p.sync(s, t, render.Documents)
		}
		return p.applyAll(s, render.Documents)
	})
}

// Uninstall removes the package as `helm uninstall` or `kubectl delete` would. It does not wait for finalizers.
// installed is the render that went in.
func (p *Package) Uninstall(ctx context.Context, t Target, installed Render) Outcome {
	return operate(ctx, t, func(s *session) error {
		if p.IsChart() && !t.GitOps {
			return helmUninstall(s, t)
		}
		s.namespace = p.DefaultNamespace(s.namespace)
		return s.delete(installed.Documents)
	})
}

// Rollback returns a chart to its revision before.
func (p *Package) Rollback(ctx context.Context, t Target) Outcome {
	return operate(ctx, t, func(s *session) error { return p.helmRollback(s, t) })
}

var timedOut = regexp.MustCompile(`timed out waiting for the condition|(?:^|: )context deadline exceeded$|would exceed context deadline`)

// operate returns when the tool does or ctx ends. A tool that goes on after that can no longer reach the cluster.
func operate(ctx context.Context, t Target, tool func(*session) error) Outcome {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := newSession(ctx, t)
	done := make(chan error, 1)
	go func() { done <- guard(func() error { return tool(s) }) }()
	var outcome Outcome
	select {
	case err := <-done:
		if ctx.Err() == nil {
			outcome.Errors = messages(err)
		}
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	outcome.Responses = slices.Clone(s.responses)
	refused := slices.ContainsFunc(outcome.Responses, func(r evidence.Response) bool { return !r.Warning && r.Code >= 500 })
	outcome.TimedOut = !refused && slices.ContainsFunc(outcome.Errors, timedOut.MatchString)
	return outcome
}

// messages gives one line for each thing that went wrong.
func messages(err error) []string {
	var aggregate utilerrors.Aggregate
	switch {
	case err == nil:
		return nil
	case !errors.As(err, &aggregate) || aggregate.Error() != err.Error():
		return []string{err.Error()}
	}
	var lines []string
	for _, each := range utilerrors.Flatten(aggregate).Errors() {
		lines = append(lines, each.Error())
	}
	return lines
}
