package spec

import (
	"fmt"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/versions"
)

// claimOf gives Cell.Claimed.
func claimOf(claimed versions.Set) []string {
	if len(claimed) == len(versions.All()) {
		return nil
	}
	return lists.Map(claimed, versions.Kubernetes.String)
}

// outsideClaims says who does not claim the cell's version, if anyone.
func (c Cell) outsideClaims(claimed versions.Set, claims bool, prerequisite string) string {
	switch limit := c.Scenario.Kubernetes; {
	case !claims && c.Kubernetes.Minor > versions.Latest().Minor:
		return fmt.Sprintf("%s claims Kubernetes %s; add %s+ to its kubernetes to run this", c.Addon, claimed, versions.Latest())
	case !claims:
		return fmt.Sprintf("%s claims Kubernetes %s; add %s to its kubernetes to run this", c.Addon, claimed, c.Kubernetes)
	case prerequisite != "":
		return fmt.Sprintf("its prerequisite %s does not claim Kubernetes %s; require a release that does", prerequisite, c.Kubernetes)
	case limit != nil && !limit.Has(c.Kubernetes):
		return fmt.Sprintf("this scenario needs Kubernetes %s", limit.Released())
	}
	return ""
}

// unmetNeed says what the add-on lacks for the cell's scenario, if anything. NoOlder says why there is no older release.
func (c Cell) unmetNeed(hasValues bool, noOlder string) string {
	for _, need := range c.Scenario.Needs {
		switch {
		case need == NeedChart && c.Current().Chart == nil:
			return "this scenario needs a Helm chart"
		case need == NeedUpgradeFrom && noOlder != "":
			return noOlder
		case need == NeedRequires && len(c.Requires) == 0:
			return "there is no prerequisite; list any under the add-on's requires"
		case need == NeedSmoke && c.Current().Smoke == nil:
			return "there is no smoke workload; add smoke to the add-on"
		case need == NeedValues && !hasValues:
			return c.valuesAdvice()
		}
	}
	return c.beyondCommands()
}

// beyondCommands says which of the scenario's steps cannot be taken with an add-on that a command installs.
func (c Cell) beyondCommands() string {
	installed := c.Current()
	for _, step := range c.Scenario.Steps {
		if step.installsOlder() {
			installed = c.Releases[0]
		} else if step.Install != nil || step.upgrades() {
			installed = c.Current()
		}
		switch {
		case installed.Command == nil:
		case step.Traits().NeedsPackage != "":
			return step.Traits().NeedsPackage
		case step.Uninstall != nil && installed.Command.Uninstall == nil:
			return "there is no way to uninstall; add uninstall to the add-on's command"
		}
	}
	return ""
}

func (c Cell) valuesAdvice() string {
	advice := fmt.Sprintf("add scenarioValues.%s to the add-on", c.Scenario.Name)
	if c.Current().Chart == nil {
		advice = fmt.Sprintf(`only a chart takes values; add "scenarioValues: {%s: {}}" to a variant whose files are changed`, c.Scenario.Name)
	}
	if c.Scenario.ValuesHint != "" {
		advice += ", to " + c.Scenario.ValuesHint
	}
	return advice
}
