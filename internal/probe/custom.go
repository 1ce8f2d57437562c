package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/record"
	"github.com/seatrial/seatrial/internal/trial"
)

// listTimeout keeps a kind whose conversion webhook is down from holding up a round. The rule for webhooks names that.
const listTimeout = 10 * time.Second

// customs is what one expect step keeps of custom resources from round to round.
type customs struct {
	listed map[evidence.Resource][]unstructured.Unstructured
	last   map[types.UID]evidence.Custom
	log    []record.LogLine
}

// A candidate is an object of a custom kind, whoever's it is.
type candidate struct {
	trial.Object
	kind evidence.CustomKind
}

// findCustoms reads the custom resources of the package and of the smoke workload, and those that the add-on has made.
func (c *Check) findCustoms(ctx context.Context, e *evidence.Evidence) error {
	if e.Addon.Prerequisite || lacksPods(e) {
		return nil
	}
	given := c.given(e)
	kinds := lists.Filter(c.trial.Recorder.CustomKinds(), func(k evidence.CustomKind) bool { return k.Own || inUse(k, given) })
	if len(kinds) == 0 {
		return nil
	}
	candidates, err := c.listCustoms(ctx, kinds, given)
	if c.due("operator logs") {
		c.customs.log = c.trial.Recorder.OperatorLogs(ctx)
		c.facts.Retries = retries(c.customs.log)
	}
	before := c.customs.last
	c.customs.last = map[types.UID]evidence.Custom{}
	c.facts.Customs = nil
	for _, o := range candidates {
		origin, owner := c.originOf(o, candidates, given, 0)
		if origin == "" || o.GetDeletionTimestamp() != nil {
			continue
		}
		custom := readCustom(o)
		custom.Origin = origin
		custom.Owner = owner
		custom.Earlier = origin == evidence.FromSmoke && !c.smoke.begun
		custom.Log = linesAbout(custom.Ref, c.customs.log)
		c.trial.Recorder.Trace(o.GetUID(), &custom)
		follow(&custom, before[o.GetUID()], time.Now())
		c.customs.last[o.GetUID()] = custom
		c.facts.Customs = append(c.facts.Customs, custom)
	}
	return err
}

// given maps the objects of the package and of the smoke workload to their origin.
func (c *Check) given(e *evidence.Evidence) map[evidence.Ref]evidence.Origin {
	given := map[evidence.Ref]evidence.Origin{}
	for _, d := range e.Latest().Documents {
		if len(d.Hooks) == 0 {
			given[d.Ref] = evidence.FromPackage
		}
	}
	for _, o := range c.trial.Smoke() {
		given[o.Ref()] = evidence.FromSmoke
	}
	// A sample that was refused has put its kind to use too.
	for _, request := range c.requests {
		if request.Purpose == evidence.ForSmoke && request.Error != "" {
			given[evidence.Ref{Group: request.Object.Group, Kind: request.Object.Kind}] = evidence.FromSmoke
		}
	}
	return given
}

// inUse reports whether objects of a kind are known to have been made.
func inUse(kind evidence.CustomKind, given map[evidence.Ref]evidence.Origin) bool {
	for ref := range given {
		if ref.Kind == kind.Resource.Kind && ref.Group == kind.Resource.GVR().Group {
			return true
		}
	}
	return kind.Made
}

// listCustoms lists the kinds that are in use in each round, and the add-on's other kinds now and then.
func (c *Check) listCustoms(ctx context.Context, kinds []evidence.CustomKind, given map[evidence.Ref]evidence.Origin) ([]candidate, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	all := c.due("custom kinds")
	objects := make([][]unstructured.Unstructured, len(kinds))
	err := inParallel(len(kinds), func(i int) error {
		objects[i] = c.customs.listed[kinds[i].Resource]
		if all || len(objects[i]) > 0 || inUse(kinds[i], given) {
			if found, err := c.trial.Objects.Get(ctx, kinds[i].Resource, evidence.Ref{}); err == nil {
				objects[i] = found
			}
		}
		return nil
	})
	var candidates []candidate
	c.customs.listed = map[evidence.Resource][]unstructured.Unstructured{}
	c.facts.UnusedKinds = nil
	for i, kind := range kinds {
		c.customs.listed[kind.Resource] = objects[i]
		if len(objects[i]) == 0 && !inUse(kind, given) {
			c.facts.UnusedKinds = append(c.facts.UnusedKinds, kind.Resource.Kind)
		}
		for k := range objects[i] {
			candidates = append(candidates, candidate{trial.Object{Unstructured: &objects[i][k], Resource: kind.Resource}, kind})
		}
	}
	return candidates, err
}

// originOf says who made an object, and which custom resource owns it. The origin is empty for one that is not to be judged.
func (c *Check) originOf(o candidate, all []candidate, given map[evidence.Ref]evidence.Origin, depth int) (evidence.Origin, evidence.Ref) {
	const deepest = 5 // owners can form a circle
	if origin := given[o.Ref()]; origin != "" || c.trial.Existed(o.GetUID()) || depth > deepest {
		return origin, evidence.Ref{}
	}
	for _, reference := range o.GetOwnerReferences() {
		if owner, found := lists.Find(all, func(other candidate) bool { return other.GetUID() == reference.UID }); found {
			if origin, _ := c.originOf(owner, all, given, depth+1); origin != "" {
				return evidence.FromOperator, owner.Ref()
			}
		}
	}
	// What the add-on makes for somebody else's object depends on that object.
	if _, byAddon := c.trial.Recorder.Creator(o.Resource.Name, o.Ref()); byAddon && len(o.GetOwnerReferences()) == 0 {
		return evidence.FromOperator, evidence.Ref{}
	}
	return "", evidence.Ref{}
}

// readCustom takes from an object what the conventions for a status give a meaning to.
func readCustom(o candidate) evidence.Custom {
	status, _ := o.Object.Object["status"].(map[string]any)
	spec, _ := o.Object.Object["spec"].(map[string]any)
	managers := o.GetManagedFields()
	wroteStatus := slices.ContainsFunc(managers, func(m metav1.ManagedFieldsEntry) bool {
		return m.FieldsV1 != nil && strings.Contains(m.FieldsV1.String(), `"f:status"`)
	})
	observed, _ := status["observedGeneration"].(int64)
	return evidence.Custom{
		Ref: o.Ref(), Reporting: o.kind.Reporting, OwnKind: o.kind.Own, Watched: o.kind.Watched,
		Conditions: evidence.ConditionsOf(o.Unstructured),
		Reported:   len(status) > 0 && (wroteStatus || len(managers) == 0),
		Touched:    len(managers) > 1 || len(o.GetFinalizers()) > 0,
		Phase:      cmp.Or(evidence.Text(status, "phase"), evidence.Text(status, "state")),
		// Where the status is no subresource, writing it makes a new generation.
		Behind: o.kind.Reporting != evidence.NoStatus && observed > 0 && observed < o.GetGeneration(),
		Paused: spec["suspend"] == true || spec["suspended"] == true || spec["paused"] == true,
	}
}

// follow compares a resource with what it was in the round before.
func follow(now *evidence.Custom, before evidence.Custom, at time.Time) {
	now.Changed = before.Changed
	if before.Changed.IsZero() || outline(*now) != outline(before) {
		now.Changed = at
	}
	now.Early = before.Early
	now.EarlySince = before.EarlySince
	now.EarlyUntil = before.EarlyUntil
	child, unready := lists.Find(now.Children, func(child evidence.Child) bool { return child.Serves() && !child.WasReady })
	if unready && now.ReadsReady() {
		now.Early = child.Ref
		now.EarlySince = cmp.Or(now.EarlySince, at)
		now.EarlyUntil = at
	}
}

// outline leaves out what a heartbeat or a retry rewrites: times, messages and reasons.
func outline(c evidence.Custom) string {
	conditions := lists.Map(c.Conditions, func(condition evidence.Condition) string { return condition.Type + condition.Status })
	children := lists.Map(c.Children, func(child evidence.Child) string { return fmt.Sprint(child.Ref, child.Ready) })
	slices.Sort(conditions)
	return fmt.Sprint(c.Reported, c.Phase, conditions, children)
}
