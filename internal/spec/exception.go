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
	// Cause or Causes names what to match. One is required.
	Cause  string   `yaml:"cause,omitempty"`
	Causes []string `yaml:"causes,omitempty"`
	// Object is a pattern such as "Secret */mine-ca", where * stands for any text.
	Object string `yaml:"object,omitempty"`
	// Setting limits the entry to the cells of explore whose setting fits a pattern, such as "service.port=*".
	Setting string `yaml:"setting,omitempty"`
	// Why is the reason, which the report repeats.
	Why string `yaml:"why" jsonschema:"required"`
}

// Matches reports whether a finding with this cause and object is meant.
func (e Exception) Matches(cause, object string) bool {
	return slices.Contains(e.causes(), cause) && (e.Object == "" || fitsPattern(e.Object, object))
}

func fitsPattern(pattern, text string) bool {
	matched, err := regexp.MatchString("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", text)
	return matched && err == nil
}

// WithOwnExceptions returns the cell without the entries of allow and known that are for other settings than its own.
func (c Cell) WithOwnExceptions() Cell {
	foreign := func(e Exception) bool {
		return e.Setting != "" && (c.Setting == "" || !fitsPattern(e.Setting, c.Setting))
	}
	c.Allow = slices.DeleteFunc(slices.Clone(c.Allow), foreign)
	c.Known = slices.DeleteFunc(slices.Clone(c.Known), foreign)
	return c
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
	// Installer limits the entry to the cells of one installer, or to those of helm3-to-helm4.
	Installer installerName `yaml:"installer"`
}

func (e *scopedException) check(at position) error {
	var errs problems
	if e.Cause != "" {
		errs.add(oneOf(at.key("cause"), "cause", e.Cause, cause.IDs()))
	}
	for i, id := range e.Causes {
		errs.add(oneOf(at.key("causes").item(i), "cause", id, cause.IDs()))
	}
	e.Causes = e.causes()
	e.Cause = ""
	if len(e.Causes) == 0 {
		errs.add(at.errorf(`"cause" or "causes" is required here`))
	}
	if strings.TrimSpace(e.Why) == "" {
		errs.add(at.errorf(`"why" is required here`))
	}
	return errs.err()
}

// exceptionsFor returns the entries that apply to a cell.
func exceptionsFor(entries []scopedException, c Cell) (applying []Exception) {
	for _, e := range entries {
		inScenario := len(e.Scenario) == 0 || slices.ContainsFunc(e.Scenario, func(w word) bool { return w.text == c.Scenario.Name })
		onVersion := e.Kubernetes == nil || e.Kubernetes.Has(c.Kubernetes)
		if inScenario && onVersion && (e.Installer == "" || e.Installer.picks(c)) {
			applying = append(applying, e.Exception)
		}
	}
	return applying
}
