package probe

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/trial"
)

// kept is an object as it was before an upgrade.
type kept struct {
	trial.Object
	// fields are those that the user wrote and the cluster stored.
	fields []string
}

// Keep runs before an upgrade, and notes what should survive it: the add-on's CRDs and the smoke workload's objects.
func (p *Prober) Keep(ctx context.Context, next install.Render) (err error) {
	if p.kept, err = p.crdsInUse(ctx, next); err != nil {
		return err
	}
	for _, o := range p.trial.Smoke() {
		found, err := p.trial.Objects.Get(ctx, o.Resource, o.Ref())
		if err != nil {
			return fmt.Errorf("read %s before the upgrade: %w", o.Ref(), err)
		}
		// A pod may end and be cleaned up at any time.
		if len(found) == 0 || o.GetKind() == "Pod" {
			continue
		}
		written, stored := slices.Sorted(maps.Keys(manifest.Leaves(o.Object["spec"]))), manifest.Leaves(found[0].Object["spec"])
		fields := slices.DeleteFunc(written, func(path string) bool { return stored[path] == nil })
		p.kept = append(p.kept, kept{trial.Object{Unstructured: &found[0], Resource: o.Resource}, fields})
	}
	return nil
}

// KeepNothing takes the place of Keep where an upgrade is left out.
func (p *Prober) KeepNothing() { p.kept = nil }

// crdsInUse lists the add-on's CRDs that have objects, or are in the next release too.
func (p *Prober) crdsInUse(ctx context.Context, next install.Render) ([]kept, error) {
	now, err := p.trial.Cluster.Inventory(ctx)
	if err != nil {
		return nil, err
	}
	inUse := map[string]bool{}
	for _, d := range next.Documents {
		inUse[d.Name] = inUse[d.Name] || len(d.Defines) > 0
	}
	for uid, item := range now {
		if !p.trial.Existed(uid) {
			inUse[item.Resource.GroupResource().String()] = true
		}
	}
	resource, _ := p.trial.Evidence(ctx).Served.Preferred("apiextensions.k8s.io", "CustomResourceDefinition")
	var crds []kept
	for uid, item := range now {
		if !p.trial.Existed(uid) && item.Kind == resource.Kind && inUse[item.Name] {
			crd := trial.NewObject(resource, "", item.Name, nil)
			crd.SetUID(uid)
			crds = append(crds, kept{Object: crd})
		}
	}
	slices.SortFunc(crds, func(a, b kept) int { return strings.Compare(a.GetName(), b.GetName()) })
	return crds, nil
}

// compareWithBefore looks for what was kept, and compares the cluster's CRDs with the package's.
func (c *Check) compareWithBefore(ctx context.Context, e *evidence.Evidence) error {
	// Once the smoke workload is made anew, its objects from before are gone.
	if c.smoke.begun || !c.due("upgraded") {
		return nil
	}
	c.facts.Survivors = nil
	c.facts.Drift = nil
	for _, k := range c.prober.kept {
		c.facts.Survivors = append(c.facts.Survivors, c.survivor(ctx, e, k))
	}
	for _, d := range c.trial.Installed().Render.Documents {
		resource, served := e.Served.Kind(d.APIVersion, d.Kind)
		if len(d.Defines) == 0 || !served {
			continue
		}
		found, err := c.trial.Objects.Get(ctx, resource, evidence.Ref{Name: d.Name})
		missing := schemaOf(d.Object)
		if len(found) > 0 {
			live := schemaOf(&found[0])
			maps.DeleteFunc(missing, func(path string, _ bool) bool { return live[path] })
		}
		if err == nil && len(missing) > 0 {
			crd := evidence.Ref{Group: d.Group, Kind: d.Kind, Name: d.Name}
			c.facts.Drift = append(c.facts.Drift, evidence.Difference{Object: crd, Paths: slices.Sorted(maps.Keys(missing))})
		}
	}
	return nil
}

func (c *Check) survivor(ctx context.Context, e *evidence.Evidence, k kept) evidence.Survivor {
	s := evidence.Survivor{Object: k.Ref()}
	resource := k.Resource
	if versions := e.Served.Versions(s.Object.Group, s.Object.Kind); len(versions) > 0 && !slices.Contains(versions, resource) {
		resource = versions[0]
	}
	found, err := c.trial.Objects.Get(ctx, resource, s.Object)
	switch {
	case err != nil:
		s.Error = err.Error()
	case len(found) == 0 || found[0].GetUID() != k.GetUID() || found[0].GetDeletionTimestamp() != nil:
		s.Gone = true
	case resource == k.Resource: // at another version, fields may have other names
		now := manifest.Leaves(found[0].Object["spec"])
		for _, path := range k.fields {
			if now[path] == nil {
				s.Missing = append(s.Missing, "spec"+path)
			}
		}
	}
	if len(found) > 0 && len(e.Latest().Narrowed) > 0 && s.Object.Kind != "CustomResourceDefinition" {
		update := trial.DryRun{Object: trial.Object{Unstructured: &found[0], Resource: resource}, Operation: admissionv1.Update, Unchanged: true}
		if err := update.Send(ctx, c.trial.Cluster.Dynamic); apierrors.IsInvalid(err) {
			s.Invalid = err.Error()
		}
	}
	return s
}

// schemaOf lists a CRD's served versions, and their fields with types and allowed values.
// It leaves out what the API server rewrites or an older one drops, such as descriptions and validation rules.
func schemaOf(crd *unstructured.Unstructured) map[string]bool {
	facts := map[string]bool{}
	add := func(version string, schema any) {
		for path, value := range manifest.Leaves(schema) {
			field, _, enum := strings.Cut(path, ".enum[")
			if field, typed := strings.CutSuffix(field, ".type"); (typed || enum) && field != ".openAPIV3Schema" {
				name := strings.TrimPrefix(strings.ReplaceAll(field, ".properties.", "."), ".openAPIV3Schema.")
				facts[fmt.Sprintf("%s %s (%v)", version, name, value)] = true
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
