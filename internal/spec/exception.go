package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/versions"
)

// An Exception matches findings that the maintainer knows of. It serves both allow and known.
type Exception struct {
	// Cause and Causes name the causes to match. Loading moves Cause into Causes.
	Cause  string   `yaml:"cause,omitempty"`
	Causes []string `yaml:"causes,omitempty"`
	// Object is a pattern such as "Secret */mine-ca", where * stands for any text.
	Object string `yaml:"object,omitempty"`
	// Why is the reason, which the report repeats.
	Why string `yaml:"why" jsonschema:"required"`
}

// Matches reports whether a finding with this cause and object is meant.
func (e Exception) Matches(cause, object string) bool {
	if !slices.Contains(e.causes(), cause) {
		return false
	}
	if e.Object == "" {
		return true
	}
	matched, err := regexp.MatchString("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(e.Object), `\*`, ".*")+"$", object)
	return matched && err == nil
}

// String names what the exception matches, such as "leftover on Secret */mine-ca".
func (e Exception) String() string {
	text := strings.Join(e.causes(), ", ")
	if e.Object != "" {
		text += " on " + e.Object
	}
	return text
}

func (e Exception) causes() []string {
	if e.Cause == "" {
		return e.Causes
	}
	return append([]string{e.Cause}, e.Causes...)
}

// A scopedException is an entry of allow or known.
type scopedException struct {
	Exception `yaml:",inline"`
	// Scenario limits the entry to these scenarios.
	Scenario []word `yaml:"scenario"`
	// Kubernetes limits the entry to these versions.
	Kubernetes versions.Set `yaml:"kubernetes"`
}

func (e *scopedException) check(at position) error {
	var errs problems
	if e.Cause != "" {
		errs.add(oneOf(at.key("cause"), "cause", e.Cause, cause.IDs()))
	}
	for i, id := range e.Causes {
		errs.add(oneOf(at.key("causes").item(i), "cause", id, cause.IDs()))
	}
	if e.Cause, e.Causes = "", e.causes(); len(e.Causes) == 0 {
		errs.add(at.errorf(`"cause" or "causes" is required here`))
	}
	if strings.TrimSpace(e.Why) == "" {
		errs.add(at.errorf(`"why" is required here`))
	}
	return errs.err()
}

// exceptionsFor returns the entries that apply to one version and scenario.
func exceptionsFor(entries []scopedException, kubernetes versions.Release, scenario string) (applying []Exception) {
	for _, e := range entries {
		named := slices.ContainsFunc(e.Scenario, func(w word) bool { return w.text == scenario })
		if (named || len(e.Scenario) == 0) && (e.Kubernetes == nil || e.Kubernetes.Has(kubernetes)) {
			applying = append(applying, e.Exception)
		}
	}
	return applying
}
