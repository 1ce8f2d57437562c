package scenario

import (
	"context"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
)

// steady reads what applying the installed release again should not change: its workloads, its Secrets and those that they use.
func (l *Live) steady(ctx context.Context) (live []install.Document) {
	t := l.Trial
	documents := l.placed(ctx, t.Installed().Render)
	refs := lists.Map(documents, func(d install.Document) evidence.Ref { return d.Ref })
	for _, use := range install.Graph(documents, t.Installed().Package.DefaultNamespace(t.Target().Namespace)).Uses() {
		if use.From.Serves() {
			refs = append(refs, use.To)
		}
	}
	e := t.Evidence(ctx)
	for _, ref := range lists.Filter(lists.Unique(refs), func(r evidence.Ref) bool { return r.Serves() || r.Kind == "Secret" }) {
		// What cannot be read is not compared.
		if object, _ := t.Objects.Find(ctx, e, ref); object != nil {
			live = append(live, install.Document{Document: evidence.Document{Ref: ref}, Object: object})
		}
	}
	return live
}

// rollMe is the annotation with which a chart restarts its pods on purpose, as Helm's manual suggests.
// See https://helm.sh/docs/howto/charts_tips_and_tricks/#automatically-roll-deployments
const rollMe = "spec.template.metadata.annotations.rollme"

// churn lists the Secrets' data and the pod templates that differ.
func churn(before, after []install.Document) (changes []evidence.Difference) {
	for _, d := range install.Differences(before, after) {
		d.Paths = lists.Filter(d.Paths, func(path string) bool {
			return strings.HasPrefix(path, "data.") || strings.HasPrefix(path, "spec.template.") && !strings.HasPrefix(path, rollMe)
		})
		if len(d.Paths) > 0 {
			changes = append(changes, d)
		}
	}
	return changes
}
