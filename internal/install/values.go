package install

import (
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

// Values are all that the user gives a chart, with the --set arguments applied.
func Values(release spec.Release) (map[string]any, error) { return values(release, nil) }

// Values returns the release's values with the target's laid over them, as a copy that Helm may change.
func (p *Package) Values(t Target) (map[string]any, error) { return values(p.Release, t.Values) }

// CheckValues returns an error if Helm could not read the release's --set arguments.
func CheckValues(release spec.Release) error {
	_, err := Values(release)
	return err
}

// values returns a copy, because Helm writes to the values that it is given, and cells share them.
func values(release spec.Release, extra map[string]any) (map[string]any, error) {
	merged := spec.MergeValues(release.Values, extra)
	var errs []error
	for _, set := range release.Set {
		if err := rescue.Do(func() error { return strvals.ParseInto(set, merged) }); err != nil {
			key, _, _ := strings.Cut(set, "=") // the value may be a secret, and Helm's error quotes parts of it
			errs = append(errs, fmt.Errorf("--set %s is not KEY=VALUE[,KEY=VALUE]; escape a comma in a value with a backslash", key))
		}
	}
	return merged, errors.Join(errs...)
}
