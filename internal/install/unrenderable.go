package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
)

// Unrenderable renders the package with no cluster. If that fails in a way that no cluster could change, the outcome is
// that of an install. Otherwise it is empty. With upgrades set, the release may be there already.
func (p *Package) Unrenderable(ctx context.Context, t Target, kubernetes string, upgrades bool) (Render, Outcome) {
	if p.broken == nil && !p.IsChart() {
		return Render{}, Outcome{} // kubectl applies what it can read, so the rest has to be tried
	}
	t.APIs = []string{} // so that no installer asks for them
	render := p.render(ctx, t, offline{kubernetes: kubernetes})
	err := render.Err
	if p.broken == nil {
		err = p.certainFailure(render, upgrades)
	}
	if err == nil {
		return render, Outcome{}
	}
	return render, operate(ctx, t, func(*Session) error { return err })
}

// certainFailure returns the error of a chart's render, unless the cluster has a part in it.
func (p *Package) certainFailure(render Render, upgrades bool) error {
	failure, failed := errors.AsType[*Error](render.Err)
	switch {
	case !failed:
		// Helm reads all that it has rendered before it sends any of it.
		i := slices.IndexFunc(render.Documents, func(d Document) bool {
			inCRDs := slices.ContainsFunc(render.CRDs, func(f File) bool { return f.Name == d.File })
			return strings.HasPrefix(d.Problem, notYAML) && !inCRDs
		})
		if i < 0 || p.seesCluster(render, render.Documents[i].File, 0, upgrades) {
			return nil
		}
		return Failed(evidence.Malformed, fmt.Errorf("%s %s", render.Documents[i].File, render.Documents[i].Problem))
	case failure.Kind == evidence.Unreadable, failure.Kind == evidence.ValuesSchema && !strings.Contains(failure.Message, "HTTP"):
		return render.Err // but not where a schema refers to one that could not be downloaded
	case failure.Kind != evidence.TemplateError && failure.Kind != evidence.TemplateStop:
		return nil
	case strings.HasPrefix(failure.Message, "parse error"), !p.seesCluster(render, failure.File, failure.Line, upgrades):
		return render.Err
	}
	return nil
}
