package run

import (
	"encoding/json"
	"slices"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/redact"
)

// learnSecrets takes the secrets in the values, which an error may echo before anything is rendered.
func (r *cellRun) learnSecrets() {
	for _, release := range slices.Concat(r.cell.Releases, r.cell.Requires, r.cell.RequiresFrom) {
		values, _ := install.Values(release) // after a bad --set, it has the rest
		r.redactor.LearnValues(values)
		r.redactor.Keep(release.Name)
		r.redactor.Keep(release.Namespace)
	}
}

// values gives the chart's values and --set arguments, masked, and a digest of them as they were given.
// It is for the cell's end, when the redactor knows which of them went into a Secret.
func (r *cellRun) values() (masked json.RawMessage, digest string) {
	values, err := install.Values(r.cell.Current())
	if err != nil || len(values) == 0 || r.packages.current == nil {
		return nil, ""
	}
	given, _ := json.Marshal(values) // they were decoded from YAML as JSON
	masked, _ = json.Marshal(r.redactor.Values(values))
	return masked, redact.Digest(r.cell.Addon, given)
}

// maskArguments masks the values of --set, and the credentials and queries of addresses.
func (r *cellRun) maskArguments(args []string) []string {
	masked := make([]string, len(args))
	for i, arg := range args {
		if i > 0 && args[i-1] == "--set" {
			masked[i] = r.redactor.Set(arg)
		} else {
			masked[i] = redact.URLs(arg)
		}
	}
	return masked
}
