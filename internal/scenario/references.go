package scenario

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
)

// dangling lists the references of the installed release that neither it nor the cluster resolves.
func (l *Live) dangling(ctx context.Context) []evidence.Dangling {
	t := l.Trial
	if t.Installed().Render.Err != nil {
		return nil
	}
	return slices.DeleteFunc(t.Installed().Package.Dangling(t.Target(), t.Installed().Render.Documents), func(d evidence.Dangling) bool {
		if d.To.Name == "" || len(d.Parts) > 0 {
			return false
		}
		found, err := l.get(ctx, d.To)
		return len(found) > 0 || err != nil // What cannot be read may be there.
	})
}

// get reads the object that a reference names, which gives its kind but no group.
func (l *Live) get(ctx context.Context, ref evidence.Ref) ([]unstructured.Unstructured, error) {
	for _, resource := range l.Trial.Evidence(ctx).Served {
		if resource.Kind == ref.Kind {
			return l.Trial.Objects.Get(ctx, resource, ref)
		}
	}
	return nil, nil
}
