package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Render is what a package would put into a cluster.
type Render struct {
	// Installer made the render, and is the one to install it.
	Installer Installer
	Documents []Document
	// Revision is the number that it gets in the release's history, for an installer that keeps one.
	Revision int
	// CRDs are the files of a chart's crds/ folders. Their documents are among the Documents too.
	CRDs []File
	// NarrowConstraint is the chart's kubeVersion, if it takes the cluster's release but not a vendor's build of it.
	NarrowConstraint string
	// APIs is what an installer that renders without the cluster has told the templates about it.
	APIs []string
	// Replaces has the documents of the release that is there, for an installer that keeps no record of them.
	Replaces []Document
	// Err says why documents are missing. Installing reports it.
	Err error

	// given has the user's values, a scenario's included.
	given map[string]any
	// defaults has the values.yaml of the chart and of its dependencies.
	defaults []map[string]any
}

// Documents renders the package with no cluster, for a Kubernetes version such as "v1.34.3".
// If apis are given, templates see those in Capabilities.APIVersions, and not the ones that Helm assumes.
func (p *Package) Documents(ctx context.Context, kubernetes string, apis ...string) ([]Document, error) {
	t := p.Target(nil)
	t.Kubernetes = kubernetes
	t.APIs = apis
	render := p.Render(ctx, t)
	return render.Documents, render.Err
}

// Images lists the images of the package, as far as it renders with no cluster.
func (p *Package) Images(ctx context.Context, kubernetes string) []string {
	documents, _ := p.Documents(ctx, kubernetes)
	return Render{Documents: documents}.Images()
}

// TestImages lists the images of the package's tests, as far as it renders with no cluster.
func (p *Package) TestImages(ctx context.Context, kubernetes string) (refs []string) {
	documents, _ := p.Documents(ctx, kubernetes)
	for _, d := range documents {
		if d.Test() && !p.Release.SkipHelmTest {
			refs = append(refs, d.Images...)
		}
	}
	return refs
}

// Images lists the images of all but the test hooks.
func (r Render) Images() []string {
	var refs []string
	for _, d := range r.Documents {
		if !d.Test() {
			refs = append(refs, d.Images...)
		}
	}
	return refs
}

// Render renders the package for a cluster, hooks and crds/ included.
// It returns when ctx ends or the target's timeout has passed, even if a template goes on looping.
func (p *Package) Render(ctx context.Context, t Target) Render {
	installer := cmp.Or(t.Via, p.Installer)
	given, _ := p.Values(t) // their error is the render's too
	render := Render{Err: Failed(evidence.Unreadable, p.broken)}
	if renderer, ok := installer.(Renderer); ok && p.broken == nil {
		inputs := fmt.Sprint(p.Sources, given, t.Kubernetes, t.APIs, t.Timeout)
		render = renderInTime(ctx, cmp.Or(t.Timeout, spec.DefaultTimeout), inputs, func(ctx context.Context) Render {
			return renderer.Render(newSession(ctx, t), p)
		})
	}
	render.Installer = installer
	render.given = given
	render.defaults = p.defaults
	return render
}

// overdue has the inputs of the renders that have timed out and are still running.
// Go cannot interrupt a template, so each keeps a core busy, and no other cell is to start the same one.
var overdue sync.Map

func renderInTime(ctx context.Context, timeout time.Duration, inputs string, work func(context.Context) Render) Render {
	tooLong := Failed(evidence.RenderTimedOut, fmt.Errorf("the templates were still being rendered after %s", timeout))
	if _, running := overdue.Load(inputs); running {
		return Render{Err: tooLong}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, tooLong)
	defer cancel()
	finished := make(chan struct{})
	render, err := rescue.Interruptible(ctx, func() (Render, error) {
		defer close(finished)
		return work(ctx), nil
	})
	if errors.Is(err, tooLong) {
		overdue.Store(inputs, true)
		go func() {
			<-finished
			overdue.Delete(inputs)
		}()
	}
	render.Err = cmp.Or(err, render.Err)
	return render
}

func (r Render) failed(kind evidence.FailureKind) bool {
	failure, ok := errors.AsType[*Error](r.Err)
	return ok && failure.Kind == kind
}

// Register tells a redactor the names and the secrets in the render, and in the values that it was made from.
func (r Render) Register(redactor *redact.Redactor) {
	var objects []map[string]any
	for _, d := range r.Documents {
		objects = append(objects, d.read.Fields)
		redactor.LearnObject(d.read.Fields)
		if d.read.Enclosing == nil && !d.read.Oversized {
			redactor.LearnUnparsed(d.read.Piece.Text)
		}
	}
	for _, values := range r.defaults {
		redactor.LearnDefaults(values)
	}
	redactor.LearnValues(r.given, objects...)
}

func defaultsOf(c *chart.Chart) []map[string]any {
	all := []map[string]any{c.Values}
	for _, dependency := range c.Dependencies() {
		all = append(all, defaultsOf(dependency)...)
	}
	return all
}

// Evidence copies the render for the cell's folder. Its secrets are removed when it is written.
func (r Render) Evidence(action evidence.Action) evidence.Render {
	render := evidence.Render{Action: action}
	for _, d := range r.Documents {
		if content := d.read.Fields; content != nil {
			render.Manifests = append(render.Manifests, evidence.Manifest{File: d.File, Line: d.Line, Content: runtime.DeepCopyJSON(content)})
		}
	}
	return render
}
