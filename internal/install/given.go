package install

import "github.com/seatrial/seatrial/internal/spec"

// Values are all that the user gives a chart, with the --set arguments applied.
func Values(release spec.Release) (map[string]any, error) { return values(release, nil) }
