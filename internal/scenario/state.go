package scenario

import (
	"context"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/reference"
	"github.com/seatrial/seatrial/internal/trial"
)

// lost lists what the installed release renders for its workloads, and the cluster does not have after the operation.
func (l *Live) lost(ctx context.Context) (lost []evidence.Lost) {
	t := l.Trial
	documents := t.Installed().Render.Documents
	needs := install.Graph(documents, t.Installed().Package.DefaultNamespace(t.Target().Namespace)).Vital()
	for _, r := range needs {
		rendered, known := lists.Find(documents, func(d install.Document) bool { return d.Kind == r.To.Kind && d.Name == r.To.Name })
		// Only a hook can be left out or deleted by an operation that succeeds.
		checkable := known && rendered.Object != nil && (len(rendered.Hooks) > 0 || len(r.Parts) > 0)
		if !r.From.Serves() || !checkable {
			continue
		}
		found, err := l.get(ctx, r.To)
		switch {
		case err != nil:
		case len(found) > 0:
			r.Parts = lists.Filter(lists.Without(r.Parts, reference.Keys(&found[0])), func(key string) bool {
				return slices.Contains(reference.Keys(rendered.Object), key)
			})
			if len(r.Parts) > 0 {
				lost = append(lost, evidence.Lost{Reference: r, Writer: l.lastWriter(r.To, needs)})
			}
		case len(rendered.Hooks) > 0:
			r.Parts = nil
			lost = append(lost, evidence.Lost{Reference: r})
		}
	}
	return lost
}

// lastWriter finds the workload under whose account an object was last changed, if only one has that account.
func (l *Live) lastWriter(object evidence.Ref, references []evidence.Reference) evidence.Ref {
	account := l.Trial.Recorder.LastWriter(object)
	if users := lists.Filter(references, func(r evidence.Reference) bool { return r.To == account }); len(users) == 1 {
		return users[0].From
	}
	return account
}

// churn lists the Secrets and pod templates that Helm would change each time that it applies a release again.
// It renders twice against the same cluster, so what lookup keeps is equal.
func (l *Live) churn(ctx context.Context, next trial.Installation) (churn []evidence.Difference) {
	again := next.Package.Render(ctx, l.Trial.Target())
	lasting := lists.Filter(again.Documents, func(d install.Document) bool { return len(d.Hooks) == 0 })
	for _, d := range install.Differences(next.Render.Documents, lasting) {
		d.Paths = lists.Filter(d.Paths, func(path string) bool {
			field, _, _ := strings.Cut(path, ".")
			secret := d.Object.Kind == "Secret" && (field == "data" || field == "stringData")
			return secret || d.Object.Serves() && strings.HasPrefix(path, "spec.template.")
		})
		if len(d.Paths) > 0 {
			churn = append(churn, d)
		}
	}
	return churn
}
