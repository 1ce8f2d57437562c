package scaffold

import (
	"math"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/install"
)

// A lifetime is the minors that serve an API: from the first, and up to but without the second.
type lifetime struct{ from, removed int }

const never = math.MaxInt

// lifetimes has the APIs that client-go has no types for, by version, or by version and kind.
var lifetimes = map[string]lifetime{
	"apiextensions.k8s.io/v1":              {16, never},
	"apiextensions.k8s.io/v1beta1":         {0, 22},
	"apiregistration.k8s.io/v1beta1":       {0, 22},
	"autoscaling/v2beta1":                  {0, 25},
	"autoscaling/v2beta2":                  {0, 26},
	"extensions/v1beta1 PodSecurityPolicy": {0, 16},
	"policy/v1beta1 PodSecurityPolicy":     {0, 25},
}

// builtIn reports whether a group is one of Kubernetes' own.
func builtIn(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
}

func lifetimeOf(d install.Document) lifetime {
	for _, key := range []string{d.APIVersion + " " + d.Kind, d.APIVersion} {
		if l, ok := lifetimes[key]; ok {
			return l
		}
	}
	l := lifetime{0, never}
	object, _ := scheme.Scheme.New(d.Object.GroupVersionKind()) // nil for a kind that is not Kubernetes' own
	if api, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
		_, l.from = api.APILifecycleIntroduced()
	}
	if api, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, l.removed = api.APILifecycleRemoved()
	}
	return l
}
