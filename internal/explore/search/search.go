// Package search looks for the settings that break a chart, from the cheap checks to the dear ones.
//
// A render and a dry run only raise suspicion. A finding about a setting comes from an ordinary cell,
// unless no cell could show it.
package search

import (
	"context"
	"crypto/sha256"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/report"
)

// A Harness is one chart on one version of Kubernetes.
type Harness interface {
	// Inspect renders the chart and, while it has an API server, sends the objects as a strict dry run.
	// An error is the infrastructure's, or the end of ctx.
	Inspect(ctx context.Context, values setting.Values, assumed Assumption) (Render, error)
	// Run runs the cell of the scenario that is being tried, with the values added to each of its releases.
	Run(ctx context.Context, values setting.Values) Result
}

// A Result is what the judge has made of a cell.
type Result struct {
	Verdict  diagnose.Verdict
	Reason   string
	Findings []diagnose.Finding
	// OlderFails is set where the release that an upgrade starts from has not come up.
	OlderFails bool
}

// A Render is what the cheap checks see.
type Render struct {
	Objects setting.Objects
	Images  []string
	// Refused is set where the chart refuses the values on purpose, or has nothing left to install.
	Refused bool
	// Lacks lists the kinds that are another project's, or that this version of Kubernetes has no form of.
	Lacks []string
	// Custom lists the objects that got no dry run, because their kinds come with the chart or a prerequisite.
	Custom []string
	// OfSubcharts lists the objects that come from a dependency.
	OfSubcharts []string
	Symptoms    []Symptom
}

// A Symptom is something wrong with a render. It is equal for one defect under different values.
type Symptom struct {
	File, Text string
	// Tolerated is set where Helm 3 installs the chart all the same.
	Tolerated bool
	// Incomplete is set where an object lacks something, which may be the user's to give.
	Incomplete bool
	// Excluded is set where one field rules out another, which is the user's to clear.
	Excluded bool
	// Local is set where a cluster of another make-up would take the object, such as one with IPv6.
	Local bool
	// Unsupported is set where a field does not take one of its enum's words in this kind of object.
	Unsupported bool
	// WrongType is set where a template takes a value for another type than it has.
	WrongType bool
	// NilPointer is set where a template reads a key of a mapping that is not there.
	NilPointer bool
	// Unreadable is set where a template fails, or gives no YAML.
	Unreadable bool
	// Invalid is set where the API server objects to a field, and not because of a word that Seatrial has made up.
	Invalid bool
	// AboutName is set where a name or a label is refused, or two objects have one name.
	AboutName bool
}

// A Search explores one chart. Call Screen, then Try for each scenario.
type Search struct {
	Chart   setting.Chart
	Harness Harness
	// Pods is set where cells run pods, and Upgrades where a scenario starts from an older release.
	Pods, Upgrades bool
	// AbsentAPIs are those of other projects that the templates look for, and the cluster does not serve.
	AbsentAPIs []string
	// Others are the settings of the other shards.
	Others   []setting.Setting
	Progress func(string)

	// Tally counts the settings, and lists those that were not reached.
	Tally report.Exploration
	// Found has each setting that has a finding of its own.
	Found []Found
	// Facts is what the templates and the renders show by themselves.
	Facts evidence.Chart
	// Omitted says what could not be judged for another reason than time.
	Omitted []string

	assumed  Assumption
	defaults Render
	// noise is what differs between two renders of the defaults.
	noise       setting.Effect
	unlocked    map[string]Render
	effects     map[[sha256.Size]byte]bool
	ineffective []setting.Setting
	suspects    []suspect
	trials      []setting.Trial
}

// Found is the fewest values that cause a finding.
type Found struct {
	Values setting.Values
	// Findings are those of their cell that the defaults do not have.
	Findings []diagnose.Finding
}

func (s *Search) inspect(ctx context.Context, values setting.Values) (Render, error) {
	return s.Harness.Inspect(ctx, values, s.assumed)
}

// begin renders the defaults.
func (s *Search) begin(ctx context.Context) error {
	first, err := s.inspect(ctx, nil)
	if err != nil {
		return err
	}
	if s.defaults, err = s.inspect(ctx, nil); err != nil {
		return err
	}
	s.noise = setting.Compare(first.Objects, s.defaults.Objects, setting.Effect{})
	s.unlocked = map[string]Render{"": s.defaults}
	s.effects = map[[sha256.Size]byte]bool{}
	return nil
}

// under returns the render of some choices alone, which many settings share.
func (s *Search) under(ctx context.Context, choices setting.Values) (Render, error) {
	render, known := s.unlocked[choices.String()]
	if known {
		return render, nil
	}
	render, err := s.inspect(ctx, choices)
	if err == nil {
		s.unlocked[choices.String()] = render
	}
	return render, err
}

func (s *Search) effect(from, to Render) setting.Effect {
	return setting.Compare(from.Objects, to.Objects, s.noise)
}

// sound reports whether a render has nothing against it that another has not.
func (r Render) sound(other Render) bool {
	return !r.Refused && len(lists.Without(r.Symptoms, other.Symptoms)) == 0 && len(lists.Without(r.Lacks, other.Lacks)) == 0
}

// unreached lists settings that were not taken as far as a stage.
func (s *Search) unreached(stage string, values ...setting.Values) {
	for _, each := range values {
		left := report.Unreached{Stage: stage, Values: each.String(), Key: each[0].Path.String()}
		s.Tally.NotReached = append(s.Tally.NotReached, left)
	}
}
