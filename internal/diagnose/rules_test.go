package diagnose

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/cause"
)

// Whichever test makes a rule give a cause that its row does not list fails.
func init() {
	for i, r := range schedule {
		schedule[i].run = func(j *judgement) {
			before := len(j.Findings)
			r.run(j)
			for _, f := range j.Findings[before:] {
				if !slices.Contains(r.gives, f.Cause) {
					panic("the row of the rule " + r.name + " does not list " + f.Cause)
				}
			}
		}
	}
}

func names(table []rule) []string {
	var all []string
	for _, r := range table {
		all = append(all, r.name)
	}
	return all
}

func TestTheRulesAreValid(t *testing.T) {
	all := names(rules)
	given := map[string]bool{}
	for i, r := range rules {
		if r.name == "" || r.run == nil || slices.Index(all, r.name) != i {
			t.Errorf("row %d (%q) needs a function and a name of its own", i, r.name)
		}
		for _, name := range r.follows {
			if !slices.Contains(all, name) {
				t.Errorf("%s follows %s, which is no rule", r.name, name)
			}
		}
		for _, id := range r.gives {
			given[id] = true
			if !slices.Contains(cause.IDs(), id) {
				t.Errorf("%s gives %s, which is no cause", r.name, id)
			}
		}
	}
	for _, id := range cause.IDs() {
		if !given[id] && id != cause.ValueIgnored { // which JudgeChart gives
			t.Errorf("no rule gives %s", id)
		}
	}
}

func TestARuleRunsAfterThoseThatItFollows(t *testing.T) {
	ordered, err := inOrder([]rule{
		{name: "explainer", explains: cause.FollowsRender},
		{name: "reader", follows: []string{"writer"}},
		{name: "writer"},
		{name: "symptom", gives: []string{cause.Crashloop}},
		{name: "free"},
	})
	if diff := cmp.Diff([]string{"writer", "reader", "symptom", "explainer", "free"}, names(ordered)); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if _, err := inOrder([]rule{{name: "a", follows: []string{"b"}}, {name: "b", follows: []string{"a"}}}); err == nil {
		t.Error("a cycle was put in order")
	}
}
