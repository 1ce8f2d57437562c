package scaffold

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/versions"
)

// allowedBy returns the releases that a chart's kubeVersion takes. They are never none, so that a run can show the fault.
func allowedBy(kubeVersion string) (allowed versions.Set, why string) {
	if kubeVersion == "" {
		return versions.All(), ""
	}
	constraint, err := semver.NewConstraint(kubeVersion)
	for _, r := range versions.All() {
		if err == nil && constraint.Check(semver.MustParse(r.Version)) {
			allowed = append(allowed, r)
		}
	}
	if allowed == nil {
		return versions.All(), fmt.Sprintf("kubeVersion is %q, which none of them meets", kubeVersion)
	}
	return allowed, fmt.Sprintf("kubeVersion is %q", kubeVersion)
}

// claim narrows the add-on's versions to those that serve all its documents. A chart may choose its APIs
// by version, so it is rendered again wherever the documents at hand stop being served.
func (a *addon) claim() {
	if a.err != nil {
		return
	}
	var claimed versions.Set
	var floor, ceiling string
	documents := a.documents
	asked := a.groupsAskedFor()
	served, since, until := common(documents, asked)
	for i, r := range slices.Backward(a.Claim) {
		if i < len(a.Claim)-1 && (r.Minor < served.from || r.Minor == served.removed-1) {
			if again, err := a.render(r); err == nil {
				documents = again
				served, since, until = common(documents, asked)
			}
		}
		if served.has(r) {
			if claimed == nil {
				a.documents = documents
			}
			claimed = append(claimed, r)
			continue
		}
		if claimed != nil {
			floor = since
			break
		}
		if r.Minor >= served.removed {
			ceiling = until
		}
	}
	if claimed == nil {
		a.Why = fmt.Sprintf("none of them serves all its documents: %s", joined(since, until))
		return
	}
	if ceiling != "" && claimed[0].Minor < oldestCurrent() {
		a.Warning = ceiling + ", so it cannot be installed on any current Kubernetes. The cells of those versions will fail."
		a.Claim = slices.DeleteFunc(a.Claim, func(r versions.Kubernetes) bool { return r.Minor < claimed[len(claimed)-1].Minor })
		a.Why = joined(a.Why, floor)
		return
	}
	a.Claim = slices.DeleteFunc(a.Claim, func(r versions.Kubernetes) bool { return !claimed.Has(r) })
	a.Why = joined(a.Why, floor, ceiling)
}

// oldestCurrent is the oldest of the three minors that Kubernetes maintains.
func oldestCurrent() int { return versions.Latest().Minor - 2 }

func (l lifetime) has(r versions.Kubernetes) bool { return l.from <= r.Minor && r.Minor < l.removed }

var capabilityCheck = regexp.MustCompile(`APIVersions\.Has\s+"([^/"]+)/`)

// groupsAskedFor returns the API groups about which a chart's templates ask the cluster.
// What they render for these with no cluster is only a fallback, and says nothing about the versions that they support.
func (a *addon) groupsAskedFor() (groups []string) {
	if a.Key != "chart" {
		return nil
	}
	_ = filepath.WalkDir(a.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(path, "/templates/") {
			text, _ := os.ReadFile(path) // Helm has just read it.
			for _, match := range capabilityCheck.FindAllSubmatch(text, -1) {
				groups = append(groups, string(match[1]))
			}
		}
		return nil
	})
	return groups
}

// common returns the minors that serve all the documents outside the ignored groups, and the reason for each of its ends.
func common(documents []install.Document, ignored []string) (all lifetime, since, until string) {
	all = lifetime{versions.All()[0].Minor, never}
	for _, d := range documents {
		if slices.Contains(ignored, d.Group) {
			continue
		}
		l := lifetimeOf(d)
		if l.from > all.from {
			all.from = l.from
			since = fmt.Sprintf("%s %s is served from 1.%d", d.APIVersion, d.Kind, l.from)
		}
		if l.removed < all.removed {
			all.removed = l.removed
			until = fmt.Sprintf("%s %s was removed in 1.%d", d.APIVersion, d.Kind, l.removed)
		}
	}
	return all, since, until
}

func joined(reasons ...string) string {
	return strings.Join(slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" }), "; ")
}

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
