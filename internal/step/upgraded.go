package step

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
)

// kept is an object as it was before an upgrade.
type kept struct {
	object
	// fields are those that the user wrote and the cluster stored.
	fields []string
}

// keep notes the smoke objects, and each of the add-on's CRDs that has objects or is in the next release too.
func (a *Actor) keep(ctx context.Context, next install.Render) error {
	a.kept = nil
	now, err := a.cluster.Inventory(ctx)
	if err != nil {
		return err
	}
	e := a.Evidence(ctx)
	inUse := map[string]bool{}
	for _, d := range next.Documents {
		inUse[d.Name] = inUse[d.Name] || len(d.Defines) > 0
	}
	for uid, item := range now {
		if _, old := a.before[uid]; !old {
			inUse[item.Resource.GroupResource().String()] = true
		}
	}
	for uid, item := range now {
		if _, old := a.before[uid]; !old && item.Kind == "CustomResourceDefinition" && inUse[item.Name] {
			crd := object{&unstructured.Unstructured{}, e.Served.Versions(item.Resource.Group, item.Kind)[0]}
			crd.SetKind(item.Kind)
			crd.SetName(item.Name)
			crd.SetUID(uid)
			a.kept = append(a.kept, kept{object: crd})
		}
	}
	for _, o := range a.smoke {
		found, err := a.fetch(ctx, o.resource, o.ref())
		if err != nil {
			return fmt.Errorf("read %s before the upgrade: %w", o.ref(), err)
		}
		// A pod may end and be cleaned up at any time.
		if len(found) == 0 || o.GetKind() == "Pod" {
			continue
		}
		stored := install.Leaves(found[0].Object["spec"])
		fields := slices.DeleteFunc(slices.Sorted(maps.Keys(install.Leaves(o.Object["spec"]))), func(path string) bool { return stored[path] == nil })
		a.kept = append(a.kept, kept{object{&found[0], o.resource}, fields})
	}
	return nil
}

// compareWithBefore looks for what was kept, and compares the cluster's CRDs with the package's.
func (c *Checker) compareWithBefore(ctx context.Context, e *evidence.Evidence) {
	if !c.due("upgraded") {
		return
	}
	c.check.Survivors, c.check.Drift = nil, nil
	for _, k := range c.kept {
		c.check.Survivors = append(c.check.Survivors, c.survivor(ctx, e, k))
	}
	for _, d := range c.render.Documents {
		resource, served := e.Served.Kind(d.APIVersion, d.Kind)
		if len(d.Defines) == 0 || !served {
			continue
		}
		found, err := c.fetch(ctx, resource, evidence.Ref{Name: d.Name})
		missing := schemaOf(d.Object)
		if len(found) > 0 {
			live := schemaOf(&found[0])
			maps.DeleteFunc(missing, func(path string, _ bool) bool { return live[path] })
		}
		if err == nil && len(missing) > 0 {
			c.check.Drift = append(c.check.Drift, evidence.Difference{Object: evidence.Ref{Group: d.Group, Kind: d.Kind, Name: d.Name}, Paths: slices.Sorted(maps.Keys(missing))})
		}
	}
}

func (c *Checker) survivor(ctx context.Context, e *evidence.Evidence, k kept) evidence.Survivor {
	s := evidence.Survivor{Object: k.ref()}
	resource := k.resource
	if versions := e.Served.Versions(s.Object.Group, s.Object.Kind); len(versions) > 0 && !slices.Contains(versions, resource) {
		resource = versions[0]
	}
	found, err := c.fetch(ctx, resource, s.Object)
	switch {
	case err != nil:
		s.Loss, s.Error = "can no longer be read", err.Error()
	case len(found) == 0 || found[0].GetUID() != k.GetUID() || found[0].GetDeletionTimestamp() != nil:
		s.Loss = "the upgrade deleted it"
	case resource == k.resource:
		now := install.Leaves(found[0].Object["spec"])
		if lost := slices.DeleteFunc(slices.Clone(k.fields), func(path string) bool { return now[path] != nil }); len(lost) > 0 {
			s.Loss = "has lost spec" + strings.Join(lost, ", spec")
		}
	}
	return s
}

// schemaOf lists a CRD's served versions, and their fields with types and allowed values.
// It leaves out what the API server rewrites or an older one drops, such as descriptions and validation rules.
func schemaOf(crd *unstructured.Unstructured) map[string]bool {
	facts := map[string]bool{}
	add := func(version string, schema any) {
		for path, value := range install.Leaves(schema) {
			field, _, enum := strings.Cut(path, ".enum[")
			if field, typed := strings.CutSuffix(field, ".type"); (typed || enum) && field != ".openAPIV3Schema" {
				facts[fmt.Sprintf("%s %s (%v)", version, strings.TrimPrefix(strings.ReplaceAll(field, ".properties.", "."), ".openAPIV3Schema."), value)] = true
			}
		}
	}
	for _, resource := range evidence.Defined(crd) {
		facts[resource.GVR().Version] = true
	}
	spec, _ := crd.Object["spec"].(map[string]any)
	add("any version", spec["validation"])
	versions, _ := spec["versions"].([]any)
	for _, each := range versions {
		version, _ := each.(map[string]any)
		add(fmt.Sprint(version["name"]), version["schema"])
	}
	return facts
}
