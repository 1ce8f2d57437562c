package reference

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// A Graph is the objects of a render, and the references between them.
type Graph struct {
	objects []object
	links   []link
	// operands is set where a controller may make pods and Services, for a custom resource that the package has or defines.
	operands bool
}

// NewGraph reads objects. Those that give no namespace go to namespace.
func NewGraph(objects []*unstructured.Unstructured, namespace string) Graph {
	var g Graph
	for _, u := range objects {
		g.objects = append(g.objects, objectsIn(u, namespace)...)
	}
	for _, o := range g.objects {
		g.links = append(g.links, o.links()...)
		custom := strings.Contains(o.Group, ".") && !strings.HasSuffix(o.Group, ".k8s.io")
		known := slices.ContainsFunc(table, func(r row) bool { return r.from == o.Kind })
		g.operands = g.operands || custom && !known || o.Kind == "CustomResourceDefinition"
	}
	return g
}

// Uses lists what each workload depends on: what its pods name, what binds their account to a role and that role,
// and the Certificates behind their Secrets. Only a reference of the first sort can be vital.
func (g Graph) Uses() (uses []evidence.Reference) {
	for _, l := range g.links {
		if l.row.from != pods || l.To.Name == "" {
			continue
		}
		l.Vital = l.Vital && !l.optional
		uses = append(uses, l.Reference)
		for _, behind := range g.behind(l) {
			uses = append(uses, evidence.Reference{From: l.From, Path: l.Path, To: behind})
		}
	}
	return uses
}

// behind lists the objects that give an account its rights, or a Secret its content.
func (g Graph) behind(use link) (refs []evidence.Ref) {
	for _, o := range g.targets(use) {
		if o.issuedFor.Name != "" {
			refs = append(refs, o.issuedFor)
		}
	}
	for _, subject := range g.links {
		if subject.row.at != "subjects" || subject.To != use.To {
			continue
		}
		role, _ := lists.Find(g.links, func(l link) bool { return l.From == subject.From && l.row.at == "roleRef" })
		refs = append(refs, subject.From, role.To)
	}
	return refs
}

// Dangling lists the references that miss an object of the package. One that leads out of the package is not among them:
// the user, the cluster or a program supplies that. given has the strings in the user's values, which may name such objects.
// A vital reference also counts if a prerequisite has its object, but only in another namespace.
func (g Graph) Dangling(given []string, prerequisites ...Graph) (found []evidence.Dangling) {
	var supplied []object
	for _, p := range prerequisites {
		supplied = append(supplied, p.objects...)
	}
	for _, l := range g.links {
		d, dangles := g.follow(l, given)
		if l.Vital && len(g.targets(l)) == 0 && !slices.ContainsFunc(supplied, l.leadsTo) {
			if o, elsewhere := lists.Find(supplied, func(o object) bool { return o.as == l.To.Kind && o.Name == l.To.Name }); elsewhere {
				d.Meant = o.Ref
				d.Supplied = true
				dangles = true
			}
		}
		if dangles && !l.optional {
			found = append(found, d)
		}
	}
	return found
}

func (g Graph) follow(l link, given []string) (d evidence.Dangling, dangles bool) {
	d.Reference = l.Reference
	targets := g.targets(l)
	if len(targets) == 0 {
		meant, found := lists.Find(g.objects, func(o object) bool { return g.meant(l, o, given) })
		d.Meant = meant.Ref
		d.Parts = nil
		return d, found
	}
	d.Meant = targets[0].Ref
	for _, o := range targets {
		d.Has = lists.Unique(slices.Concat(d.Has, o.parts))
	}
	d.Parts = lists.Without(l.Parts, d.Has)
	toBeFilled := len(d.Has) == 0 && l.To.Kind != pods
	enough := l.row.anyPart && len(d.Parts) < len(l.Parts)
	return d, len(d.Parts) > 0 && !toBeFilled && !enough
}

func (g Graph) targets(l link) []object {
	if l.To.Name == "" && l.selector == nil {
		return []object{{Ref: l.From, parts: l.holder.texts("ports.name")}}
	}
	return lists.Filter(g.objects, l.leadsTo)
}

func (l link) reaches(o object) bool {
	return o.as == l.To.Kind && (o.Namespace == l.To.Namespace || l.To.Namespace == metav1.NamespaceAll)
}

func (l link) leadsTo(o object) bool {
	if l.selector != nil {
		return l.reaches(o) && l.selector.Matches(o.labels)
	}
	return l.reaches(o) && o.Name == l.To.Name
}

// meant reports whether a reference that leads to nothing in the package is meant for o, to which no other of its sort leads.
func (g Graph) meant(l link, o object, given []string) bool {
	switch {
	case l.To.Kind == "Service" && o.as == l.To.Kind && o.Name == l.To.Name:
		return true // Several objects may call one Service.
	case o.as != l.To.Kind && o.as != mistakable[l.To.Kind], l.To.Kind == "ServiceAccount" && l.To.Name == "default", g.taken(l, o):
		return false
	case l.selector != nil:
		return o.as == l.To.Kind && l.selector.Matches(o.labels) || l.reaches(o) && !g.operands && nearlyMatches(l.selector, o.labels)
	case o.Name == l.To.Name:
		return true
	case !l.reaches(o):
		return false
	case l.row.spare:
		return g.spareIsMeant(l, o)
	}
	hasKeys := l.Vital && len(l.Parts) > 0 && len(lists.Without(l.Parts, o.parts)) == 0
	return !slices.Contains(given, l.To.Name) && (hasKeys || sameEnding(o.Name, l.To.Name))
}

// spareIsMeant reports whether an object that nothing uses is meant by a reference with another name.
func (g Graph) spareIsMeant(l link, o object) bool {
	if l.To.Kind != "ServiceAccount" {
		return !g.operands
	}
	// kube-system has accounts of the cluster's, and a binding may also list those of parts that are turned off.
	return l.Vital || o.Namespace != metav1.NamespaceSystem && !g.siblingResolves(l)
}

// siblingResolves reports whether the object has another reference like l that leads into the package.
func (g Graph) siblingResolves(l link) bool {
	return slices.ContainsFunc(g.links, func(other link) bool {
		return other.From == l.From && other.row == l.row && len(g.targets(other)) > 0
	})
}

// taken reports whether a reference like l leads to o. That an account has rights does not mean that a pod uses it.
func (g Graph) taken(l link, o object) bool {
	return slices.ContainsFunc(g.links, func(other link) bool {
		alike := other.row.from == l.row.from || !l.row.spare && l.selector == nil && other.selector == nil
		return alike && other.leadsTo(o)
	})
}

// nearlyMatches reports whether labels meet at least half of a selector.
func nearlyMatches(selector labels.Selector, set labels.Set) bool {
	all, _ := selector.Requirements()
	met := lists.Filter(all, func(r labels.Requirement) bool { return r.Matches(set) })
	return 2*len(met) >= len(all)
}

// sameEnding reports whether two names differ only in a prefix, such as the release's name.
func sameEnding(a, b string) bool {
	_, restOfA, _ := strings.Cut(a, "-")
	_, restOfB, _ := strings.Cut(b, "-")
	return restOfA != "" && strings.HasSuffix(b, "-"+restOfA) || restOfB != "" && strings.HasSuffix(a, "-"+restOfB)
}
