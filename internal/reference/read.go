package reference

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// A node is a value in an object, with the path to it.
type node struct {
	path  string
	value any
}

// find returns the values at a path of the table.
func (n node) find(keys string) (found []node) {
	if items, isList := n.value.([]any); isList {
		for i, item := range items {
			found = append(found, node{fmt.Sprintf("%s[%d]", n.path, i), item}.find(keys)...)
		}
		return found
	}
	if keys == "" {
		return []node{n}
	}
	pattern, rest, _ := strings.Cut(keys, ".")
	fields, _ := n.value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if matches(pattern, key) && fields[key] != nil {
			found = append(found, node{strings.TrimPrefix(n.path+"."+key, "."), fields[key]}.find(rest)...)
		}
	}
	return found
}

func matches(pattern, text string) bool {
	matched, _ := path.Match(pattern, text) // The patterns are the table's.
	return matched
}

func (n node) text() string { return fmt.Sprint(n.value) }

// texts returns the values at a path, and nothing for an empty path.
func (n node) texts(keys string) []string {
	if keys == "" {
		return nil
	}
	return lists.Without(lists.Map(n.find(keys), node.text), []string{""})
}

func (n node) first(keys string) string { return cmp.Or(n.texts(keys)...) }

// An object is what a reference can lead to. A workload is two: itself, and its pods.
type object struct {
	evidence.Ref
	node
	// as is the kind by which references know it.
	as     string
	labels labels.Set
	// parts is empty for an object that a program is to fill.
	parts []string
	// issuedFor is the Certificate that a Secret will be made for.
	issuedFor evidence.Ref
}

func objectsIn(u *unstructured.Unstructured, namespace string) []object {
	ref := evidence.Ref{Group: u.GroupVersionKind().Group, Kind: u.GetKind(), Name: u.GetName()}
	ref.Namespace = namespaceOf(ref.Kind, u.GetNamespace(), namespace)
	whole := object{Ref: ref, node: node{value: u.Object}, as: ref.Kind, labels: u.GetLabels(), parts: Keys(u)}
	templates := slices.Concat(whole.find("spec.template"), whole.find("spec.jobTemplate.spec.template"))
	switch {
	case ref.Kind == "Service":
		whole.parts = slices.Concat(whole.texts("spec.ports.name"), whole.texts("spec.ports.port"))
	case ref.Kind == "Certificate":
		secret := evidence.Ref{Kind: "Secret", Namespace: ref.Namespace, Name: whole.first("spec.secretName")}
		return []object{whole, {Ref: secret, as: secret.Kind, issuedFor: ref}}
	case ref.Kind == pods:
		return []object{podsOf(ref, whole.node)}
	case len(templates) > 0 && (ref.Group == "apps" || ref.Group == "batch"):
		return []object{whole, podsOf(ref, templates[0])}
	}
	return []object{whole}
}

func podsOf(workload evidence.Ref, template node) object {
	fields, _ := template.value.(map[string]any)
	return object{
		Ref: workload, as: pods, node: node{strings.TrimPrefix(template.path+".spec", "."), fields["spec"]},
		labels: (&unstructured.Unstructured{Object: fields}).GetLabels(), parts: template.texts("spec.*ontainers.ports.name"),
	}
}

// Keys lists the keys of a Secret or a ConfigMap.
func Keys(u *unstructured.Unstructured) (keys []string) {
	for _, field := range []string{"data", "stringData", "binaryData"} {
		entries, _ := u.Object[field].(map[string]any)
		keys = append(keys, slices.Sorted(maps.Keys(entries))...)
	}
	return keys
}

func namespaceOf(kind string, candidates ...string) string {
	if slices.Contains(clusterScoped, kind) {
		return ""
	}
	return cmp.Or(candidates...)
}

// A link is a reference, with what is needed to follow it.
type link struct {
	evidence.Reference
	row      row
	holder   node
	selector labels.Selector
	// optional is set where the object says that it can do without.
	optional bool
}

func (o object) links() (links []link) {
	for _, r := range table {
		if !matches(r.from, o.as) {
			continue
		}
		for _, holder := range o.find(r.at) {
			if l, refers := r.read(o.Ref, holder); refers {
				links = append(links, l)
			}
		}
	}
	return links
}

func (r row) read(from evidence.Ref, holder node) (l link, refers bool) {
	l = link{row: r, holder: holder, optional: holder.first("optional") == "true"}
	l.Reference = evidence.Reference{From: from, Path: holder.path, Parts: lists.Unique(holder.texts(r.parts)), Vital: r.vital}
	l.To.Kind = cmp.Or(holder.first(r.kind), r.to)
	l.To.Namespace = namespaceOf(l.To.Kind, holder.first(r.namespace), from.Namespace)
	switch {
	case r.name != "":
		// Of serviceAccount and serviceAccountName, the latter counts.
		for _, name := range holder.find(r.name) {
			l.Path = name.path
			l.To.Name = cmp.Or(name.text(), l.To.Name)
		}
		if namespace, name, qualified := strings.Cut(l.To.Name, "/"); qualified {
			l.To.Namespace = namespace
			l.To.Name = name
		}
		return l, l.To.Name != ""
	case r.selector != "":
		if holder.first("namespaceSelector.any") == "true" || len(holder.texts(r.namespace)) > 1 {
			l.To.Namespace = metav1.NamespaceAll
		}
		if l.selector = selectorIn(holder.find(r.selector)); l.selector != nil {
			l.Selector = l.selector.String()
		}
		return l, l.Selector != ""
	}
	l.Parts = lists.Filter(l.Parts, func(port string) bool { return strings.Trim(port, "0123456789") != "" })
	return l, len(l.Parts) > 0
}

// selectorIn returns nil for what is no label selector, which is the API server's to refuse.
func selectorIn(nodes []node) labels.Selector {
	if len(nodes) != 1 {
		return nil
	}
	var written metav1.LabelSelector
	fields, _ := nodes[0].value.(map[string]any)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &written) != nil {
		return nil
	}
	selector, _ := metav1.LabelSelectorAsSelector(&written)
	return selector
}
