package scaffold

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/addons"
	"github.com/seatrial/seatrial/internal/spec"
)

// foreign maps the API groups that the package needs and does not define to one thing that needs each.
func (a *addon) foreign() map[string]string {
	needs := map[string]string{}
	for _, d := range slices.Backward(a.documents) {
		// A CA injector's annotation starts with its project's API group. Plain inject-ca-from does nothing
		// without the object that it names, and that object shows the need by itself.
		for _, key := range slices.Sorted(maps.Keys(d.Object.GetAnnotations())) {
			group, name, _ := strings.Cut(key, "/")
			if (name == "inject-ca-from-secret" || name == "inject-apiserver-ca") && spec.Provider(group) != "" && needs[group] == "" {
				needs[group] = "the annotation " + key
			}
		}
		if !builtIn(d.Group) {
			needs[d.Group] = d.APIVersion + " " + d.Kind
		}
	}
	maps.DeleteFunc(needs, func(group, _ string) bool {
		return a.defines(group) || strings.EqualFold(spec.Provider(group), a.Name)
	})
	return needs
}

// require fills in the prerequisites: from the packages that were found beside it, or else from the built-in definitions.
func (s *search) require(a *addon, found []*addon) {
	add := func(entry, need string) {
		if !slices.Contains(a.Requires, entry) {
			a.Requires, a.Needs = append(a.Requires, entry), append(a.Needs, need)
		}
	}
	for _, other := range found {
		if other.onlyCRDs() && strings.HasPrefix(other.Name, a.Name+"-crd") && !a.has(isCRD) {
			add(s.relative(other.home), "its CRDs")
		}
	}
	needs := a.foreign()
	for _, group := range slices.Sorted(maps.Keys(needs)) {
		// Two packages that need each other cannot be put in order.
		i := slices.IndexFunc(found, func(other *addon) bool { return other.defines(group) && !other.needsAnyOf(found) })
		project := spec.Provider(group)
		_, err := fs.Stat(addons.Files, strings.ToLower(project)+".yaml")
		switch {
		case i >= 0 && found[i].onlyCRDs():
			add(s.relative(found[i].home), needs[group])
		case i >= 0:
			add(found[i].Name, needs[group])
		case err == nil:
			add(strings.ToLower(project), needs[group])
		case project != "":
			a.Notes = append(a.Notes, fmt.Sprintf("It needs %s, for %s: list its chart or CRDs under requires.", project, needs[group]))
		default:
			a.Notes = append(a.Notes, fmt.Sprintf("Nothing here defines %s: list the chart or CRD that does under requires.", needs[group]))
		}
	}
}

func (a *addon) needsAnyOf(found []*addon) bool {
	for group := range a.foreign() {
		if slices.ContainsFunc(found, func(other *addon) bool { return other.defines(group) }) {
			return true
		}
	}
	return false
}
