package scenario

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/trial"
)

// idleValues lists the keys that a variant sets, if its chart renders the same for this cluster without them.
func (l *Live) idleValues(ctx context.Context, next trial.Installation) (keys []string) {
	t := l.Trial
	if t.Cell.PlainValues == nil || t.Prerequisite || next.Package != t.Current || next.Render.Err != nil {
		return nil
	}
	without := *next.Package
	without.Release.Values = t.Cell.PlainValues
	render := without.Render(ctx, t.Target())
	same := func(a, b install.Document) bool { return reflect.DeepEqual(a.Object, b.Object) }
	if render.Err != nil || !slices.EqualFunc(render.Documents, next.Render.Documents, same) {
		return nil
	}
	plain := manifest.Leaves(t.Cell.PlainValues)
	own := manifest.Leaves(next.Package.Release.Values)
	for _, path := range slices.Sorted(maps.Keys(own)) {
		if !reflect.DeepEqual(own[path], plain[path]) {
			keys = append(keys, strings.TrimPrefix(path, "."))
		}
	}
	return keys
}
