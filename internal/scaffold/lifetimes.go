package scaffold

import (
	"math"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/versions"
)

// A lifetime is the minors that serve an API: from the first, and up to but without the second.
type lifetime struct{ from, removed int }

const never = math.MaxInt

// builtIn reports whether a group is one of Kubernetes' own.
func builtIn(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
}

func lifetimeOf(d install.Document) lifetime {
	l := lifetime{versions.ServedSince(d.APIVersion, d.Kind), never}
	// client-go knows more than the table, such as the planned end of a beta, but has no types for some groups.
	object, _ := scheme.Scheme.New(d.Object.GroupVersionKind()) // nil for a kind that is not Kubernetes' own
	if api, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
		_, l.from = api.APILifecycleIntroduced()
	}
	if api, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, l.removed = api.APILifecycleRemoved()
	}
	if removal, ok := versions.RemovalOf(d.APIVersion, d.Kind); ok {
		l.removed = removal.Minor
	}
	return l
}
