package scenario

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Program is all that is done for a cell on one cluster.
type Program struct {
	Ops []Op
	// Omitted has the steps that come after Ops, and that the cluster is not capable of.
	Omitted []evidence.Omission
	// Finally are the operations that end a program in which nothing has failed.
	Finally []Op
	// Without names the prerequisite whose turn it is to be left out, under forEach.
	Without string
	Allow   []spec.Exception
}

// An Op is one operation: a step of the scenario, or one that its steps imply.
type Op struct {
	// Key picks the action that carries it out: the key of its step, or one of those below.
	Key string
	// Name stands in progress lines and on the timeline.
	Name string
	spec.Step
	// IfDue limits it to the runs in which the last expect step has asked for one of these tests.
	IfDue []evidence.TestKind
	// JudgedAtOnce is set on an action that no expect step judges.
	JudgedAtOnce bool
	// Prerequisite is the index of the one to install, and Withheld names the one that is left out meanwhile.
	Prerequisite int
	Withheld     string
	// Home is the namespace that the install after a prerequisite names.
	Home string
}

// The keys of the operations that no scenario names.
const (
	prerequisiteKey = "prerequisite"
	smokeCommandKey = "smoke command"
	goCheckKey      = "go check"
)

// Compile turns a cell into its programs: one, or under forEach one for each prerequisite. It touches nothing.
// With goCheck, each ends with the check of a Go suite.
func Compile(cell spec.Cell, can spec.Capabilities, goCheck bool) []Program {
	withheld := []string{""}
	if cell.Scenario.ForEach != "" {
		withheld = lists.Map(cell.Requires, func(prerequisite spec.Release) string { return prerequisite.Name })
	}
	var programs []Program
	for _, without := range withheld {
		p := Program{Without: without, Allow: cell.Allow}
		p.addSteps(cell, can)
		if goCheck {
			p.Finally = []Op{{Key: goCheckKey, Name: "run the Go checks", JudgedAtOnce: true}}
		}
		programs = append(programs, p)
	}
	return programs
}

func (p *Program) addSteps(cell spec.Cell, can spec.Capabilities) {
	for i, step := range cell.Scenario.Steps {
		op := opOf(step)
		if lacks, incapable := can.Lacks(step.Traits().Needs...); incapable {
			p.Omitted = []evidence.Omission{beyond(op, lacks)}
			return
		}
		if step.Install != nil {
			p.addInstall(cell, op, cell.Scenario.Steps[i+1:])
		} else {
			p.add(op, cell.Scenario.Steps[i+1:])
		}
	}
}

func opOf(step spec.Step) Op { return Op{Key: step.Action(), Name: step.Traits().Name, Step: step} }

// addInstall puts the prerequisites before an install. Those that are in by then will be passed over.
func (p *Program) addInstall(cell spec.Cell, op Op, rest []spec.Step) {
	if op.Install.Release == "current" || cell.Older() == nil {
		install := *op.Install
		install.Release = ""
		op = opOf(spec.Step{Install: &install, Continue: op.Continue})
	}
	for i, prerequisite := range cell.Requires {
		if op.Install.Withhold && prerequisite.Name == p.Without {
			op.Withheld = p.Without
			continue
		}
		p.Ops = append(p.Ops, Op{
			Key: prerequisiteKey, Name: "prerequisite " + prerequisite.Name, Prerequisite: i, Withheld: op.Withheld, Home: op.Install.Namespace,
		})
	}
	p.add(op, rest)
}

// add adds a step's operation, and those that it implies. rest are the steps after it.
func (p *Program) add(op Op, rest []spec.Step) {
	if op.Expect != nil {
		p.Ops = slices.Concat(p.Ops, []Op{op}, dueTests(op, rest))
		return
	}
	traits := op.Traits()
	waits := awaitsReadiness(traits, rest)
	// A scenario's own test is judged at once, since the expect after it may take long and cannot save it.
	op.JudgedAtOnce = traits.Tests || !waits && (len(rest) == 0 || rest[0].Expect == nil)
	p.Ops = append(p.Ops, op)
	if waits {
		p.add(opOf(spec.Step{Expect: &spec.Expect{Checks: []spec.Check{spec.CheckReady}}}), rest)
	}
}

// awaitsReadiness reports whether a step puts a release in, and tests come straight after it.
// A run step that an expect follows may be what the add-on needs in order to come up, so it does not wait.
func awaitsReadiness(traits spec.StepTraits, rest []spec.Step) bool {
	putsIn := slices.Contains([]spec.Effect{spec.Installs, spec.Upgrades, spec.Reapplies, spec.RollsBack}, traits.Effect)
	if !putsIn || len(rest) == 0 || !rest[0].Traits().Tests {
		return false
	}
	i := slices.IndexFunc(rest, func(s spec.Step) bool { return s.Run == nil })
	return i < 0 || rest[i].Expect == nil
}

// dueTests returns the project's own tests that an expect step may ask for once all its checks hold, and the step that judges them.
// That step looks at the add-on again, so that a crash which a test brings about is named as the cause.
func dueTests(expect Op, rest []spec.Step) (ops []Op) {
	checks := expect.Expect.Checks
	if namedNext := len(rest) > 0 && rest[0].Test != nil; slices.Contains(checks, spec.CheckReady) && !namedNext {
		test := opOf(spec.Step{Test: &spec.Test{}})
		test.IfDue = []evidence.TestKind{evidence.HelmTest}
		ops = append(ops, test)
	}
	if slices.Contains(checks, spec.CheckSmoke) {
		ops = append(ops, Op{Key: smokeCommandKey, Name: "the smoke's command", IfDue: []evidence.TestKind{evidence.SmokeCommand}})
	}
	if len(ops) == 0 {
		return nil
	}
	checks = slices.DeleteFunc(slices.Clone(checks), func(c spec.Check) bool { return c != spec.CheckReady && c != spec.CheckStable })
	again := opOf(spec.Step{Expect: &spec.Expect{Checks: checks, Within: expect.Expect.Within}, Continue: expect.Continue})
	for _, test := range ops {
		again.IfDue = append(again.IfDue, test.IfDue...)
	}
	return append(ops, again)
}

func stepsFrom(op Op) string { return fmt.Sprintf("the scenario's steps from %q on", op.Name) }

// beyond is the omission of the steps from op on, for a cluster that lacks a capability.
func beyond(op Op, lacks spec.Capability) evidence.Omission {
	return evidence.Omission{What: stepsFrom(op), Why: "they need " + needs[lacks]}
}
