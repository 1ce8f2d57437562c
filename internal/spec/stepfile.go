package spec

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/lists"
)

var (
	allNeeds  = []Need{NeedChart, NeedUpgradeFrom, NeedRequires, NeedSmoke, NeedValues}
	allFaults = Faults()
	// installedChecks is what CheckInstalled stands for.
	installedChecks = []Check{
		CheckReady, CheckStable, CheckObjects, CheckSmoke, CheckUnrelated, CheckWebhooks, CheckAPIServices, CheckServices,
	}
	allChecks = append([]Check{CheckInstalled, CheckEveryday, CheckUpgraded, CheckSynced, CheckRemoved, CheckDeleted}, installedChecks...)
	actions   = Actions()
)

func (n Need) check(at position) error  { return oneOf(at, "need", n, allNeeds) }
func (f Fault) check(at position) error { return oneOf(at, "fault", f, allFaults) }
func (c Check) check(at position) error { return oneOf(at, "check", c, allChecks) }

// shortForm reads "- install" as "- install:", by rewriting the node.
func (s *Step) shortForm(node *yaml.Node) any { //nolint:unparam // it is a shortener, for which nil means the node itself
	if node.Kind == yaml.ScalarNode {
		key, null := *node, yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: node.Line}
		*node = yaml.Node{Kind: yaml.MappingNode, Line: node.Line, Content: []*yaml.Node{&key, &null}}
	}
	return nil
}

func (s *Step) check(at position) (err error) {
	given := slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return valueOf(at.node, action) == nil })
	switch {
	case len(given) == 0:
		return at.errorf("this step has no action; choose from %s", strings.Join(actions, ", "))
	case len(given) > 1:
		return at.errorf("a step has one action, but this one has %s: start each with a dash", strings.Join(given, " and "))
	case given[0] == "inject" && s.Inject == "", given[0] == "heal" && s.Heal == "":
		return at.errorf("%s needs a fault, such as %s", given[0], AdmissionDown)
	case s.Delete != nil && *s.Delete == (Delete{}):
		return at.errorf("delete needs smoke: true, namespaces: true, or both")
	case s.Apply == nil:
		return nil
	case s.Apply.Apply == "" && len(s.Apply.Objects) == 0:
		return at.errorf("apply needs a file or objects")
	}
	*s.Apply, err = s.Apply.read(at.key("apply"))
	return err
}

func (i *Install) check(at position) error {
	return cmp.Or(checkRelease(at.key("release"), i.Release), checkNames(at, i.ReleaseName, i.Namespace))
}

func (u *Upgrade) check(at position) error {
	switch {
	case u.Release == previousRelease:
		return at.key("release").errorf("an upgrade moves to the current release, or to an entry of upgradeFrom that it names")
	case u.Again && (u.Release != "" || u.Values != nil):
		return at.errorf("again repeats the upgrade before it, so it takes no release and no values")
	}
	return checkRelease(at.key("release"), u.Release)
}

func (e *Expect) shortForm(node *yaml.Node) any {
	if node.Kind != yaml.MappingNode {
		return &e.Checks
	}
	return nil
}

func (e *Expect) check(at position) error {
	if len(e.Checks)+len(e.Objects)+len(e.Accepted)+len(e.Refused) == 0 {
		return at.errorf("this step expects nothing: give checks, objects, accepted or refused")
	}
	var checks []Check
	for _, written := range e.Checks {
		if written == CheckInstalled {
			checks = append(checks, installedChecks...)
		} else {
			checks = append(checks, written)
		}
	}
	e.Checks = lists.Unique(checks)
	return nil
}
