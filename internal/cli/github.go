package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/internal/report"
)

// Announce writes the annotations and the step summary on GitHub Actions, and does nothing elsewhere.
func Announce(result report.Report, stdout io.Writer) error {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.Rel(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), dir), dir)
	}
	if err != nil {
		return fmt.Errorf("finding the working directory in GITHUB_WORKSPACE: %w", err)
	}
	return report.GitHub(result, dir, stdout, os.Getenv("GITHUB_STEP_SUMMARY"))
}
