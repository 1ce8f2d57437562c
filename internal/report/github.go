package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// GitHub writes annotations to stdout as workflow commands of GitHub Actions, and appends the text of summary.md
// to the file stepSummary, unless that is empty. It leaves out what would take the file beyond 1 MiB.
// dir is the run's working directory, from the repository's root.
func GitHub(r Report, dir string, stdout io.Writer, stepSummary string) error {
	var commands strings.Builder
	for _, a := range annotations(r) {
		if a.path != "" {
			a.path = filepath.Join(dir, a.path)
		}
		commands.WriteString(a.command())
	}
	_, err := io.WriteString(stdout, commands.String())
	if err != nil {
		err = fmt.Errorf("writing annotations: %w", err)
	}
	if stepSummary == "" {
		return err
	}
	if appendErr := appendSummary(stepSummary, r); appendErr != nil {
		err = errors.Join(err, fmt.Errorf("writing the step summary: %w", appendErr))
	}
	return err
}

func appendSummary(path string, r Report) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		gap := ""
		if info.Size() > 0 {
			gap = "\n\n"
		}
		if text := markdown(r, maxSummary-int(info.Size())-len(gap)); text != "" {
			_, err = file.WriteString(gap + text)
		}
	}
	return errors.Join(err, file.Close())
}

// The runner undoes exactly these.
var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (a annotation) command() string {
	properties := "title=" + escapeProperty.Replace(Plain(a.title))
	if a.path != "" && a.line > 0 {
		properties = fmt.Sprintf("line=%d,%s", a.line, properties)
	}
	if a.path != "" {
		properties = "file=" + escapeProperty.Replace(Plain(a.path)) + "," + properties
	}
	return fmt.Sprintf("::%s %s::%s\n", a.level, properties, escapeMessage.Replace(strings.Join(plainLines(a.text), "\n")))
}
