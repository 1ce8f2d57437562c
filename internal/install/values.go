package install

import (
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/seatrial/seatrial/internal/spec"
)

// Values are all that the user gives a chart, with the --set arguments applied.
func Values(release spec.Release) (map[string]any, error) { return values(release, nil) }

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
		if err := guard(func() error { return strvals.ParseInto(set, merged) }); err != nil {
			key, _, _ := strings.Cut(set, "=") // the value may be a secret
			errs = append(errs, fmt.Errorf("--set %s: %w", key, err))
		}
	}
	return merged, errors.Join(errs...)
}
