package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/install"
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
	maps.DeleteFunc(needs, func(group, _ string) bool { return a.provides(group) })
	return needs
}

// provides reports whether the package defines an API group, or is the project that is known for it.
func (a *addon) provides(group string) bool {
	return a.defines(group) || strings.EqualFold(spec.Provider(group), a.Name)
}

// A requirement is an entry of requires, and what it is there for.
type requirement struct{ Entry, Need string }

func (a *addon) require(entry, need string) {
	if !slices.ContainsFunc(a.Requires, func(r requirement) bool { return r.Entry == entry }) {
		a.Requires = append(a.Requires, requirement{entry, need})
	}
}

// holdsCRDsOf reports whether a is the chart that is published beside owner to hold its CRDs.
func (a *addon) holdsCRDsOf(owner *addon) bool {
	belongs := strings.HasPrefix(a.Name, owner.Name+"-crd") || slices.Contains(owner.parts, a.home)
	return belongs && a.onlyCRDs() && !owner.has(isCRD)
}

// inferRequires fills in the prerequisites of an add-on and of its variants.
func (s *search) inferRequires(a *addon, found []*addon) {
	// Manifests beside a chart install the same project, so neither is a prerequisite of the other.
	others := slices.DeleteFunc(slices.Clone(found), func(other *addon) bool { return other == a || other.Key != a.Key })
	// Where several define a group, the one with nothing but CRDs is the least to install.
	slices.SortStableFunc(others, func(a, b *addon) int { return unless(a.onlyCRDs()) - unless(b.onlyCRDs()) })
	for _, other := range others {
		if other.holdsCRDsOf(a) {
			a.require(s.relative(other.home), "its CRDs")
		}
	}
	s.requireGroups(a, a.foreign(), others)
	s.requireForVariants(a, others)
}

// requireGroups finds what defines each API group: another package of the project, or else a built-in definition.
func (s *search) requireGroups(a *addon, needs map[string]string, others []*addon) {
	for _, group := range slices.Sorted(maps.Keys(needs)) {
		// Two packages that need each other cannot be put in order.
		all := append(slices.Clip(others), a)
		i := slices.IndexFunc(others, func(other *addon) bool { return other.defines(group) && !other.needsAnyOf(all) })
		project := spec.Provider(group)
		switch {
		case i >= 0 && others[i].onlyCRDs():
			a.require(s.relative(others[i].home), needs[group])
		case i >= 0:
			a.require(others[i].Name, needs[group])
		case slices.Contains(spec.BuiltinAddons(), strings.ToLower(project)):
			a.require(strings.ToLower(project), needs[group])
		case builtinCRDs(needs[group]) != "":
			a.require(builtinCRDs(needs[group]), needs[group])
		case project != "":
			a.Notes = append(a.Notes, fmt.Sprintf("It needs %s, for %s: list its chart or CRDs under requires.", project, needs[group]))
		default:
			a.Notes = append(a.Notes, fmt.Sprintf("Nothing here defines %s: list the chart or CRD that does under requires.", needs[group]))
		}
	}
}

// builtinCRDs names the built-in definition that serves a kind, which is given as "GROUP/VERSION KIND".
func builtinCRDs(kind string) string {
	for name, kinds := range spec.BuiltinCRDs() {
		if slices.Contains(kinds, strings.Replace(kind, " ", "/", 1)) {
			return name
		}
	}
	return ""
}

func (a *addon) needsAnyOf(found []*addon) bool {
	for group := range a.foreign() {
		if slices.ContainsFunc(found, func(other *addon) bool { return other.defines(group) }) {
			return true
		}
	}
	return false
}

// onlyCRDs reports whether the package is there to hold another's CRDs.
func (a *addon) onlyCRDs() bool { return !a.runs() && a.has(isCRD) }

// defines reports whether the package has a CRD in the API group.
func (a *addon) defines(group string) bool {
	return a.has(func(d install.Document) bool { return len(d.Defines) > 0 && d.Defines[0].GVR().Group == group })
}
