package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
)

// Injects reports whether the scenario harms its cluster on purpose: it injects a fault, or makes an install fail.
func (s *Scenario) Injects() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Traits().Injects })
}

func (s Step) withholds() bool     { return s.Install != nil && s.Install.Withhold }
func (s Step) installsOlder() bool { return s.Install != nil && s.Traits().Release != "" }
func (s Step) upgrades() bool      { return s.Traits().Effect == Upgrades }
func (s Step) installs() bool      { return s.Traits().Effect == Installs }

// checks reports whether the step judges the add-on.
func (s Step) checks() bool { return s.Expect != nil || s.Traits().Tests }

// installsCurrent reports whether the step must put the release under test in.
func (s Step) installsCurrent() bool {
	return (s.installs() || s.upgrades()) && s.Traits().Release == ""
}

// upgradesCluster reports whether the scenario starts on the minor before its cell's.
func (s *Scenario) upgradesCluster() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Inject == ClusterUpgraded })
}

// follows reports whether a step of the second sort comes after one of the first.
func (s *Scenario) follows(first, second func(Step) bool) bool {
	i := slices.IndexFunc(s.Steps, first)
	return i >= 0 && slices.ContainsFunc(s.Steps[i+1:], second)
}

func (s *Scenario) installsOlder() bool { return slices.ContainsFunc(s.Steps, Step.installsOlder) }
func (s *Scenario) upgradesOlder() bool { return s.follows(Step.installsOlder, Step.upgrades) }

// usesHelm reports whether Helm itself installs a chart in this scenario.
func (s *Scenario) usesHelm() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Install != nil && step.Install.Via == "" })
}

func (s *Scenario) check(at position) error {
	var errs problems
	if !errs.add(s.checkOrder(at.key("steps"))) {
		errs.add(s.checkProof(at.key("steps")))
	}
	errs.add(s.checkChain(at.key("steps")))
	s.Cluster.Behind = s.upgradesCluster()
	if s.ForEach != "" && !slices.Contains(s.Needs, NeedRequires) {
		s.Needs = append(s.Needs, NeedRequires)
	}
	if s.Name != "" {
		errs.add(name(s.Name).check(at.key("name")))
	}
	s.Version = 1
	return errs.err()
}

// checkProof refuses a scenario that could pass without installing the add-on and checking it afterwards.
func (s *Scenario) checkProof(at position) error {
	switch {
	case !slices.ContainsFunc(s.Steps, Step.checks):
		return at.errorf(`this scenario expects nothing, so it could never fail: add "- expect: installed"`)
	case s.follows(Step.installs, Step.checks):
		return nil
	case slices.ContainsFunc(s.Steps, Step.installs):
		return at.errorf(`this scenario expects nothing after the install, so a broken add-on would pass: end it with "- expect: installed"`)
	case slices.ContainsFunc(s.Steps, Step.withholds):
		return at.errorf(`an install that withholds may be refused, so this scenario could pass with nothing installed: ` +
			`end it with "- install" and "- expect: installed"`)
	}
	return at.errorf(`this scenario never installs the add-on, so a broken one would pass: add "- install" before an expect`)
}

// checkReachesCurrent refuses a scenario that would judge only the older release.
func (s *Scenario) checkReachesCurrent() error {
	if s.follows(Step.installsCurrent, Step.checks) {
		return nil
	}
	return position{origin: manifest.ShortPath(s.Path)}.errorf(
		`this scenario checks only the upgradeFrom release, so a broken new one would pass: end it with "- upgrade" and "- expect: installed"`)
}

// checkOrder refuses a step that cannot work after those before it.
func (s *Scenario) checkOrder(at position) error {
	var errs problems
	state := sequence{injected: map[Fault]bool{}}
	for i, step := range s.Steps {
		if step.withholds() && s.ForEach == "" {
			errs.add(at.item(i).errorf(`withhold needs "forEach: prerequisite" at the top of the scenario`))
		}
		errs.add(state.allows(at.item(i), step))
		state.take(step)
	}
	return errs.err()
}

// A sequence is what the steps so far have left in the cluster.
type sequence struct {
	installed, upgraded bool
	clusterUpgraded     bool
	injected            map[Fault]bool
}

func (q *sequence) allows(at position, step Step) error {
	switch traits := step.Traits(); {
	case traits.After != 0 && !q.installed:
		return at.errorf("nothing is installed at this step")
	case traits.After == Upgrades && !q.upgraded:
		return at.errorf("no upgrade comes before this %s, so there is none to repeat or undo", step.Action())
	case q.clusterUpgraded && step.Inject == ClusterUpgraded:
		return at.errorf("a scenario can upgrade its cluster only once")
	case q.injected[step.Inject]:
		return at.errorf("%s is already injected at this step", step.Inject)
	case step.Heal != "" && !step.Heal.Traits().Lasts:
		return at.errorf("%s cannot be healed: it is over when its step is", step.Heal)
	case step.Heal != "" && !q.injected[step.Heal]:
		return at.errorf("%s cannot be healed: it is not injected at this step", step.Heal)
	}
	return nil
}

func (q *sequence) take(step Step) {
	q.injected[step.Inject] = step.Inject.Traits().Lasts
	q.injected[step.Heal] = false
	q.clusterUpgraded = q.clusterUpgraded || step.Inject == ClusterUpgraded
	switch step.Traits().Effect {
	case Installs, BeginsInstall:
		q.installed = true
	case Upgrades, BeginsUpgrade:
		q.upgraded = q.installed
	case Uninstalls:
		q.installed = false
		q.upgraded = false
	}
}

// chain lists the entries of upgradeFrom that the scenario's steps name, in their order.
func (s *Scenario) chain() []string {
	names := lists.Map(s.Steps, func(step Step) string { return step.Traits().Release })
	return lists.Unique(lists.Without(names, []string{"", previousRelease}))
}

// checkChain refuses "previous" beside a name: the one makes a cell of each entry of upgradeFrom, and the other picks one.
func (s *Scenario) checkChain(at position) error {
	i := slices.IndexFunc(s.Steps, func(step Step) bool { return step.Traits().Release == previousRelease })
	if names := s.chain(); i >= 0 && len(names) > 0 {
		return at.item(i).errorf("another step names the release %s, so this one has to name its entry of upgradeFrom too", names[0])
	}
	return nil
}

// checkRelease refuses a misspelt keyword, which would be taken for the name of an entry.
func checkRelease(at position, name string) error {
	keywords := []string{"current", previousRelease}
	if slices.ContainsFunc(keywords, func(keyword string) bool { return levenshtein.ComputeDistance(name, keyword) <= 2 }) {
		return oneOf(at, "release", name, keywords)
	}
	return nil
}

// needsOlder reports whether the scenario puts in any release but the one under test.
func (s *Scenario) needsOlder() bool { return s.installsOlder() || len(s.chain()) > 0 }

// chainOf returns the older releases that a scenario names, or else says which one the add-on lacks.
func (l *library) chainOf(r *row, scenario *Scenario) (releases []Release, lacking string) {
	listed := lists.Map(r.starts, func(s start) string { return cmp.Or(s.name, s.label()) })
	for _, name := range scenario.chain() {
		i := slices.Index(listed, name)
		if i < 0 || r.older[i].resolved == nil {
			return nil, fmt.Sprintf("this scenario needs the release %s; add it to the add-on's upgradeFrom, which lists %s",
				name, cmp.Or(strings.Join(listed, ", "), "none"))
		}
		release, _ := l.releaseIn(r.older[i].resolved, scenario.Name)
		release.Entry = name
		releases = append(releases, release)
	}
	return releases, ""
}
