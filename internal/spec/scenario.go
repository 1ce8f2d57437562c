package spec

import (
	"time"

	"github.com/seatrial/seatrial/internal/versions"
)

// A Scenario is a list of steps.
type Scenario struct {
	// Version is the file format's version: 1.
	Version int `yaml:"version" jsonschema:"enum=1"`
	// Name defaults to the file's name.
	Name string `yaml:"name,omitempty"`
	// Does, Catches and Passes describe the scenario, in a line each.
	Does    string `yaml:"does,omitempty"`
	Catches string `yaml:"catches,omitempty"`
	Passes  string `yaml:"passes,omitempty"`
	// Group is "basic" for the built-in scenarios that run when none is named.
	Group string `yaml:"group,omitempty"`
	// OnlyWhenNamed keeps it out of "all" and of its group.
	OnlyWhenNamed bool `yaml:"onlyWhenNamed,omitempty"`
	// Installer installs a chart where neither installers nor --installer names one.
	Installer string `yaml:"installer,omitempty" jsonschema:"enum=helm3,enum=helm4"`
	// Needs lists what the add-on must have for the scenario to apply: chart, upgradeFrom, requires, smoke, or values under
	// scenarioValues.
	Needs []Need `yaml:"needs,omitempty"`
	// Kubernetes limits the scenario to these versions. On others it is not applicable.
	Kubernetes versions.Set `yaml:"kubernetes,omitempty"`
	// ValuesHint says what the add-on's values for this scenario must do.
	ValuesHint string `yaml:"valuesHint,omitempty"`
	// Cluster is laid over the add-on's. A wrong feature gate shows only as a cluster that does not start.
	Cluster Shape `yaml:"cluster,omitempty"`
	// ForEach "prerequisite" runs the steps once for each of the add-on's requires, each time on a clean cluster.
	ForEach string `yaml:"forEach,omitempty" jsonschema:"enum=prerequisite"`
	Steps   []Step `yaml:"steps" jsonschema:"required"`

	// Path is the file of a user's scenario, and empty for a built-in one.
	Path string `yaml:"-"`
}

// A Need is something that an add-on must have for a scenario to apply.
type Need string

// The needs. The planner settles them all.
const (
	NeedChart       Need = "chart"
	NeedUpgradeFrom Need = "upgradeFrom"
	NeedRequires    Need = "requires"
	NeedSmoke       Need = "smoke"
	// NeedValues is met by an entry for the scenario under scenarioValues, even an empty one.
	NeedValues Need = "values"
)

// Test runs the tests of the chart that is installed.
type Test struct {
	// Timeout is how long each test may take. It defaults to the add-on's.
	Timeout time.Duration `yaml:"timeout,omitempty"`
}

// Install installs the prerequisites that are not there yet, then the add-on.
type Install struct {
	// Release is "current", the default, or "previous": upgradeFrom, or the current release where there is none.
	// Any other text names an entry of upgradeFrom, by its version or its path.
	Release string `yaml:"release,omitempty"`
	// Via "gitops" renders without a cluster and applies the result. "flux" installs as Flux's helm-controller does.
	Via Via `yaml:"via,omitempty"`
	// ReleaseName and Namespace replace the add-on's own from this step on.
	ReleaseName string `yaml:"releaseName,omitempty"`
	Namespace   string `yaml:"namespace,omitempty"`
	// Withhold leaves out the prerequisite whose turn it is under forEach. The install may then be refused.
	Withhold bool `yaml:"withhold,omitempty"`
	// BreakOff cuts the installer off from the cluster as it comes to the first workload, so that the install fails part-way.
	BreakOff bool `yaml:"breakOff,omitempty"`
}

// Upgrade moves to the current release, in the way that the add-on was installed.
type Upgrade struct {
	// Values are laid over the add-on's.
	Values map[string]any `yaml:"values,omitempty"`
	// Release names an entry of upgradeFrom to move to instead, for a chain of releases.
	Release string `yaml:"release,omitempty"`
	// Again repeats the upgrade before it. It does nothing where that one has already applied a release over itself.
	Again bool `yaml:"again,omitempty"`
	// BreakOff cuts the installer off at the last pre-upgrade hook, then in a second try at the first workload, and in a third at
	// the last post-upgrade hook.
	BreakOff bool `yaml:"breakOff,omitempty"`
}

// Rollback returns to the release before the upgrade, where Helm can.
type Rollback struct{}

// Uninstall removes the add-on as its users would.
type Uninstall struct {
	// InUse leaves the smoke workload in place. Otherwise it is deleted first.
	InUse bool `yaml:"inUse,omitempty"`
	// BreakOff cuts the installer off at the last pre-delete hook, and then in a second try at the first object that it deletes.
	BreakOff bool `yaml:"breakOff,omitempty"`
}

// Delete deletes what a user would, once the add-on is gone. The check "deleted" waits for it to go.
type Delete struct {
	// Smoke is the smoke workload.
	Smoke bool `yaml:"smoke,omitempty"`
	// Namespaces are those that came with the add-on, and an empty one of somebody else's.
	Namespaces bool `yaml:"namespaces,omitempty"`
}

// Expect waits until all that it lists holds.
type Expect struct {
	// Checks names built-in checks. "expect: [a, b]" is short for it.
	Checks []Check `yaml:"checks,omitempty"`
	// Objects must exist and meet their conditions. One that cannot be evaluated does not hold yet. The kind must exist, also with absent.
	Objects []Expectation `yaml:"objects,omitempty"`
	// Accepted and Refused are objects whose creation, as a dry run, the API server must accept or refuse.
	Accepted []Object  `yaml:"accepted,omitempty"`
	Refused  []Refusal `yaml:"refused,omitempty"`
	// Within is the deadline. It defaults to the add-on's timeout. What its probes allow and the time of image pulls come on top.
	Within time.Duration `yaml:"within,omitempty"`
	// Throughout is how long all must hold, from the start of the step, without failing once.
	Throughout time.Duration `yaml:"throughout,omitempty"`
	// WebhookTimeouts lengthens Throughout by this many times the add-on's longest webhook timeout.
	WebhookTimeouts int `yaml:"webhookTimeouts,omitempty"`
}

// A Refusal is a request that must be refused.
type Refusal struct {
	Object Object `yaml:"object" jsonschema:"required"`
	// Message is text that the refusal must contain.
	Message string `yaml:"message,omitempty"`
}

// A Check is a built-in expectation.
type Check string

// The checks. CheckInstalled stands for those from CheckReady to CheckServices.
const (
	CheckInstalled   Check = "installed"
	CheckReady       Check = "ready"
	CheckStable      Check = "stable"
	CheckObjects     Check = "objects"
	CheckSmoke       Check = "smoke"
	CheckUnrelated   Check = "unrelated"
	CheckWebhooks    Check = "webhooks"
	CheckAPIServices Check = "apiservices"
	CheckServices    Check = "services"
	CheckEveryday    Check = "everyday"
	CheckUpgraded    Check = "upgraded"
	CheckSynced      Check = "synced"
	CheckRemoved     Check = "removed"
	CheckDeleted     Check = "deleted"
)
