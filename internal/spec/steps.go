package spec

import (
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
)

// An Effect is what a step does to the add-on's release.
type Effect int

// The effects. Most steps have none.
const (
	// Installs puts the release in, and BeginsInstall is an install that may be refused or left half done.
	Installs Effect = iota + 1
	BeginsInstall
	// Upgrades moves to another release, and Reapplies puts the last one in again.
	Upgrades
	Reapplies
	// BeginsUpgrade is an upgrade that is left half done.
	BeginsUpgrade
	RollsBack
	Uninstalls
)

// StepTraits are all that the planner and the compiler know of a step.
type StepTraits struct {
	// Name stands in progress lines and on the timeline.
	Name string
	// Needs is what the cluster must be capable of.
	Needs  Capabilities
	Effect Effect
	// Release is "previous" or the name of an entry of upgradeFrom, where the step puts such a release in.
	Release string
	// After is Installs or Upgrades, where such a step has to come before this one.
	After Effect
	// Injects is set where the step harms the cluster or the installer on purpose.
	Injects bool
	// Tests is set where the step runs one of the project's own tests.
	Tests bool
	// NeedsPackage says why the step cannot be taken with an add-on that a command installs.
	NeedsPackage string
}

// A Step has exactly one action.
type Step struct {
	Install   *Install   `yaml:"install,omitempty"`
	Upgrade   *Upgrade   `yaml:"upgrade,omitempty"`
	Rollback  *Rollback  `yaml:"rollback,omitempty"`
	Uninstall *Uninstall `yaml:"uninstall,omitempty"`
	// Apply creates objects, or merges them into those that are there.
	// "{namespace}" in them stands for the add-on's namespace, which is also their default.
	Apply  *Manifest `yaml:"apply,omitempty"`
	Delete *Delete   `yaml:"delete,omitempty"`
	Inject Fault     `yaml:"inject,omitempty"`
	Heal   Fault     `yaml:"heal,omitempty"`
	Expect *Expect   `yaml:"expect,omitempty"`
	// Run runs a command of the user's, with KUBECONFIG set. It fails unless the command exits with 0.
	Run *Command `yaml:"run,omitempty"`
	// Test runs helm test.
	Test *Test `yaml:"test,omitempty"`

	// Continue lets the scenario go on after this step has failed, to find further defects.
	Continue bool `yaml:"continue,omitempty"`
}

// steps has a row for each action of Step, under its key. Its file in package scenario carries it out.
var steps = map[string]func(Step) StepTraits{
	"install":   func(s Step) StepTraits { return s.Install.traits() },
	"upgrade":   func(s Step) StepTraits { return s.Upgrade.traits() },
	"expect":    func(s Step) StepTraits { return StepTraits{Name: s.Expect.name()} },
	"rollback":  always(StepTraits{Name: "roll back", Effect: RollsBack, After: Upgrades}),
	"uninstall": func(s Step) StepTraits { return s.Uninstall.traits() },
	"apply":     always(StepTraits{Name: "apply"}),
	"delete":    always(StepTraits{Name: "delete", Needs: Capabilities{RunsPods}}),
	"test":      always(StepTraits{Name: "helm test", After: Installs, Tests: true}),
	// A command's arguments may hold a secret.
	"run":  func(s Step) StepTraits { return StepTraits{Name: "run " + s.Run.Args[0], Tests: true} },
	"heal": func(s Step) StepTraits { return StepTraits{Name: "heal " + string(s.Heal)} },
	"inject": func(s Step) StepTraits {
		needs := slices.Concat(s.Inject.Traits().Needs, Capabilities{Disposable})
		return StepTraits{Name: "inject " + string(s.Inject), Needs: needs, Injects: true}
	},
}

func always(traits StepTraits) func(Step) StepTraits { return func(Step) StepTraits { return traits } }

// Traits returns the step's row.
func (s Step) Traits() StepTraits { return steps[s.Action()](s) }

func (i *Install) traits() StepTraits {
	t := StepTraits{Effect: Installs, Release: unlessCurrent(i.Release)}
	t.Name = strings.TrimSpace("install " + t.Release)
	if t.Release == previousRelease {
		t.Name = "install the release before"
	}
	if i.Withhold || i.BreakOff {
		t.Effect = BeginsInstall
		t.Injects = true
	}
	if i.BreakOff {
		t = t.brokenOff(BeginsInstall)
	}
	if i.Via != "" {
		t.NeedsPackage = "this scenario needs a package that can be rendered, and a command installs this one"
	}
	return t
}

func (u *Upgrade) traits() StepTraits {
	if u.Again {
		return StepTraits{Name: "upgrade again", Effect: Reapplies, After: Upgrades}
	}
	t := StepTraits{Name: "upgrade", Effect: Upgrades, After: Installs, Release: unlessCurrent(u.Release)}
	if t.Release != "" {
		t.Name += " to " + t.Release
	}
	if u.BreakOff {
		return t.brokenOff(BeginsUpgrade)
	}
	return t
}

func (u *Uninstall) traits() StepTraits {
	t := StepTraits{Name: "uninstall", Effect: Uninstalls, After: Installs, Needs: Capabilities{RunsPods}}
	if u.BreakOff {
		return t.brokenOff(0)
	}
	return t
}

func (t StepTraits) brokenOff(effect Effect) StepTraits {
	t.Name += ", and break off"
	t.Effect = effect
	t.Injects = true
	t.NeedsPackage = "this scenario breaks off an installer part-way, and a command installs this add-on"
	return t
}

func unlessCurrent(name string) string {
	if name == "current" {
		return ""
	}
	return name
}

// name lists the checks as a scenario would, with "installed" for all that it stands for.
func (e *Expect) name() string {
	join := func(checks []Check) string {
		return strings.Join(lists.Map(checks, func(c Check) string { return string(c) }), ", ")
	}
	return strings.TrimSpace("expect " + strings.Replace(join(e.Checks), join(installedChecks), string(CheckInstalled), 1))
}

// Actions lists the keys that give a step its action: those of all fields of Step but the switches.
func Actions() []string {
	var keys []string
	for field := range reflect.TypeFor[Step]().Fields() {
		if field.Type.Kind() != reflect.Bool {
			keys = append(keys, actionKey(field))
		}
	}
	return keys
}

// Action returns the key of the step's one action, such as "install" or "expect".
func (s Step) Action() string {
	for field, value := range reflect.ValueOf(s).Fields() {
		if field.Type.Kind() != reflect.Bool && !value.IsZero() {
			return actionKey(field)
		}
	}
	return ""
}

func actionKey(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return key
}

// Checks lists the built-in checks, without the one that stands for others.
func Checks() []Check { return lists.Without(allChecks, []Check{CheckInstalled}) }
