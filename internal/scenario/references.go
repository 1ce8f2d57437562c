package scenario

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
)

// dangling lists the references of the installed release that neither it nor the cluster resolves.
func (l *Live) dangling(ctx context.Context) []evidence.Dangling {
	t := l.Trial
	if t.Installed().Render.Err != nil {
		return nil
	}
	all := t.Installed().Package.Dangling(t.Target(), t.Installed().Render.Documents, l.prerequisites.supplied...)
	return slices.DeleteFunc(all, func(d evidence.Dangling) bool {
		if d.To.Name == "" || len(d.Parts) > 0 {
			return false
		}
		found, err := t.Objects.Find(ctx, t.Evidence(ctx), d.To)
		return found != nil || err != nil // What cannot be read may be there.
	})
}
