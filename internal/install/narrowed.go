package install

import (
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// A Schema is that of a custom kind, or of one of its fields.
type Schema = apiextensionsv1.JSONSchemaProps

// Schemas maps the versions that a CRD serves to their schemas. It reads v1beta1 too. A version with no schema takes anything.
func (d Document) Schemas() map[string]Schema {
	var crd struct {
		Spec struct {
			Validation *apiextensionsv1.CustomResourceValidation         `json:"validation"`
			Versions   []apiextensionsv1.CustomResourceDefinitionVersion `json:"versions"`
		} `json:"spec"`
	}
	if len(d.Defines) == 0 || runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object.Object, &crd) != nil {
		return nil
	}
	schemas := map[string]Schema{}
	for _, resource := range d.Defines {
		name := resource.GVR().Version
		validation := crd.Spec.Validation
		for _, version := range crd.Spec.Versions {
			if version.Name == name && version.Schema != nil {
				validation = version.Schema
			}
		}
		schemas[name] = Schema{XPreserveUnknownFields: new(true)}
		if validation != nil && validation.OpenAPIV3Schema != nil {
			schemas[name] = *validation.OpenAPIV3Schema
		}
	}
	return schemas
}

// Narrowed lists, for each CRD of both releases, what the later one no longer takes. The status is the operator's own affair.
func Narrowed(before, after []Document) (narrowed []evidence.Difference) {
	for _, d := range after {
		was, found := lists.Find(before, func(old Document) bool { return len(d.Defines) > 0 && len(old.Defines) > 0 && old.Name == d.Name })
		if !found {
			continue
		}
		var changes []string
		old, now := was.Schemas(), d.Schemas()
		for _, version := range slices.Sorted(maps.Keys(old)) {
			if schema, served := now[version]; served {
				delete(old[version].Properties, "status")
				changes = append(changes, narrowings(version+" ", old[version], schema)...)
			} else if now != nil {
				changes = append(changes, version+" is no longer served")
			}
		}
		if len(changes) > 0 {
			narrowed = append(narrowed, evidence.Difference{Object: evidence.Ref{Group: d.Group, Kind: d.Kind, Name: d.Name}, Paths: changes})
		}
	}
	return narrowed
}

// narrowings compares two schemas of the field at a path, and those of all fields below it.
func narrowings(path string, old, now Schema) (changes []string) {
	if old.Type != "" && now.Type != "" && old.Type != now.Type && (old.Type != "integer" || now.Type != "number") {
		return []string{fmt.Sprintf("%s changes from %s to %s", path, old.Type, now.Type)}
	}
	for _, change := range tightenings(old, now) {
		changes = append(changes, path+" "+change)
	}
	for _, name := range lists.Without(now.Required, old.Required) {
		if now.Properties[name].Default == nil {
			changes = append(changes, path+"."+name+" becomes required")
		}
	}
	open := ptr.Deref(now.XPreserveUnknownFields, false) || now.AdditionalProperties != nil
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		implied := name == "apiVersion" || name == "kind" || name == "metadata"
		if field, kept := now.Properties[name]; kept {
			changes = append(changes, narrowings(path+"."+name, old.Properties[name], field)...)
		} else if !open && !implied {
			changes = append(changes, path+"."+name+" is removed")
		}
	}
	if a, b := elementOf(old), elementOf(now); a != nil && b != nil {
		changes = append(changes, narrowings(path+"[*]", *a, *b)...)
	}
	return changes
}

// elementOf returns the schema of a list's items or of a map's values.
func elementOf(s Schema) *Schema {
	switch {
	case s.Items != nil:
		return s.Items.Schema
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	}
	return nil
}

// tightenings lists the constraints on a value that are new or stricter. Nothing can tell that of a changed pattern or rule.
func tightenings(old, now Schema) (changes []string) {
	values := func(s Schema) []string {
		return lists.Map(s.Enum, func(value apiextensionsv1.JSON) string { return string(value.Raw) })
	}
	if gone := lists.Without(values(old), values(now)); len(now.Enum) > 0 && len(gone) > 0 {
		changes = append(changes, "no longer takes "+lists.Brief(gone, 3))
	}
	stricter := map[string]bool{
		"enum":                            len(old.Enum) == 0 && len(now.Enum) > 0,
		"pattern":                         old.Pattern == "" && now.Pattern != "",
		"set of x-kubernetes-validations": len(now.XValidations) > len(old.XValidations),
		"maximum":                         lowered(old.Maximum, now.Maximum),
		"maxLength":                       lowered(old.MaxLength, now.MaxLength),
		"maxItems":                        lowered(old.MaxItems, now.MaxItems),
		"minimum":                         now.Minimum != nil && (old.Minimum == nil || *now.Minimum > *old.Minimum),
		"minLength":                       ptr.Deref(now.MinLength, 0) > ptr.Deref(old.MinLength, 0),
		"minItems":                        ptr.Deref(now.MinItems, 0) > ptr.Deref(old.MinItems, 0),
	}
	for _, keyword := range slices.Sorted(maps.Keys(stricter)) {
		if stricter[keyword] {
			changes = append(changes, "gets a stricter "+keyword)
		}
	}
	return changes
}

func lowered[T int64 | float64](old, now *T) bool { return now != nil && (old == nil || *now < *old) }
