package probe

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/reference"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Release is a package under one name, which should come to the same state by every path.
type Release struct {
	Package         *install.Package
	Name, Namespace string
}

// A State says how the cluster is compared with a clean install, until the next operation.
type State struct {
	// Of is zero where nothing that was seen earlier can be expected again.
	Of Release
	// Suspects are the divergences that the renders leave possible.
	Suspects []evidence.Divergence
	// Uses are the references by which the release's workloads depend on other objects.
	Uses []evidence.Reference
}

// UsersOf returns the references that lead to an object.
func (s State) UsersOf(object evidence.Ref) []evidence.Reference {
	return lists.Filter(s.Uses, func(r evidence.Reference) bool { return r.To.Is(object) })
}

// ExpectState runs before an operation.
func (p *Prober) ExpectState(state State) { p.state = state }

// rememberState notes what the release's programs have made by the end of its first check. That is expected whenever it is in again.
// Names and contents vary, so it keeps only the registrations with the API server, and the keys of what workloads refer to.
func (c *Check) rememberState(ctx context.Context) {
	p, t := c.prober, c.trial
	if _, known := p.seen[p.state.Of]; known || p.state.Of.Package == nil || !c.facts.Has(spec.CheckReady) {
		return
	}
	e := t.Evidence(ctx)
	var seen []evidence.Divergence
	refs := slices.Concat(
		lists.Map(e.Webhooks, func(w evidence.Webhook) evidence.Ref { return w.Config }),
		lists.Map(e.APIServices, func(s evidence.APIService) evidence.Ref { return s.Ref }))
	for _, use := range p.state.Uses {
		if use.From.Serves() && use.To.HasKeys() {
			refs = append(refs, use.To)
		}
	}
	for _, ref := range lists.Unique(refs) {
		object, _ := t.Objects.Find(ctx, e, ref) // What cannot be read is not expected.
		if object == nil || t.Existed(object.GetUID()) || t.Owners.Of(ref) != evidence.RoleAddon || !ref.Acts() && !ref.HasKeys() {
			continue
		}
		seen = append(seen, evidence.Divergence{Object: ref, How: evidence.Absent, Seen: true})
		if keys := filledKeys(object); len(keys) > 0 {
			seen = append(seen, evidence.Divergence{Object: ref, How: evidence.Incomplete, Parts: keys, Seen: true})
		}
	}
	p.seen[p.state.Of] = seen
}

func filledKeys(object *unstructured.Unstructured) []string {
	data, _ := object.Object["data"].(map[string]any)
	return lists.Filter(reference.Keys(object), func(key string) bool { return data[key] != "" })
}

// compareWithClean finds which of the possible divergences from a clean install the cluster has.
func (c *Check) compareWithClean(ctx context.Context, e *evidence.Evidence) error {
	if !c.due("state") {
		return nil
	}
	state := c.prober.state
	c.facts.Divergences = nil
	for _, d := range slices.Concat(state.Suspects, c.prober.seen[state.Of]) {
		// The render tells more about an object than having seen it does.
		if d.Seen && slices.ContainsFunc(c.facts.Divergences, func(other evidence.Divergence) bool { return other.Object == d.Object }) {
			continue
		}
		object, err := c.trial.Objects.Find(ctx, e, d.Object)
		if err != nil {
			c.trial.Omit(evidence.Omission{What: "the comparison of " + d.Object.String() + " with a clean install", Why: err.Error()})
		} else if d, diverges := confirm(d, object); diverges {
			d.Users = state.UsersOf(d.Object)
			d.Writer = c.lastWriter(d.Object)
			c.facts.Divergences = append(c.facts.Divergences, d)
		}
	}
	return nil
}

// confirm holds a possible divergence against the cluster's object, which is nil if there is none.
func confirm(d evidence.Divergence, object *unstructured.Unstructured) (evidence.Divergence, bool) {
	switch {
	case object == nil || object.GetDeletionTimestamp() != nil:
		return d, d.How == evidence.Absent
	case d.How != evidence.Incomplete:
		return d, d.How != evidence.Absent
	case d.Seen:
		// Where new keys have come in the place of old ones, their names vary.
		renamed := len(lists.Without(filledKeys(object), d.Parts)) > 0
		d.Parts = lists.Without(d.Parts, filledKeys(object))
		return d, len(d.Parts) > 0 && !renamed
	}
	d.Parts = lists.Without(d.Parts, reference.Keys(object))
	return d, len(d.Parts) > 0
}

// lastWriter finds the workload under whose account an object was last changed, if only one has that account.
func (c *Check) lastWriter(object evidence.Ref) evidence.Ref {
	account := c.trial.Recorder.LastWriter(object)
	if users := c.prober.state.UsersOf(account); len(users) == 1 {
		return users[0].From
	}
	return account
}
