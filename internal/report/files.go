package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/seatrial/seatrial/internal/rescue"
)

var files = []struct {
	name   string
	render func(io.Writer, Report) error
	// mark matches the start of the file if Seatrial wrote it.
	mark *regexp.Regexp
}{
	{"report.json", writeJSON, jsonMark},
	{"junit.xml", writeJUnit, regexp.MustCompile(`<testsuites name="seatrial"`)},
	{"summary.md", writeMarkdown, regexp.MustCompile(`^# Seatrial: `)},
	{"compatibility.md", writeCompatibility, regexp.MustCompile(`^\| add-on \| Kubernetes claimed \|`)},
	{"index.html", writeHTML, regexp.MustCompile(`<title>Seatrial: `)},
}

var jsonMark = regexp.MustCompile(`^\s*\{\s*"schemaVersion":\s*\d+,\s*"seatrial":`)

// withdrawn is the name under which Withdraw keeps report.json, until Write has replaced it.
const withdrawn = "report.json.old"

func foreignError(dir string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("%s holds %s, which Seatrial did not write and will not replace: give --out a folder of its own",
		dir, strings.Join(names, ", "))
}

// CheckFolder refuses a folder in which a run would replace anything but the output of an earlier one.
func CheckFolder(dir string) error {
	var names []string
	for _, file := range files {
		if isForeign(filepath.Join(dir, file.name), file.mark) {
			names = append(names, file.name)
		}
	}
	if isForeign(filepath.Join(dir, withdrawn), jsonMark) {
		names = append(names, withdrawn)
	}
	if hasForeignCells(dir) {
		names = append(names, "cells")
	}
	return foreignError(dir, names)
}

// hasForeignCells reports whether dir has something below cells, and no sign of a run. One that was killed has left only evidence.
func hasForeignCells(dir string) bool {
	has := func(pattern string) bool {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // Only a malformed pattern is an error.
		return len(matches) > 0
	}
	hasReport := isOurs(filepath.Join(dir, "report.json"), jsonMark) || isOurs(filepath.Join(dir, withdrawn), jsonMark)
	return has("cells/*") && !hasReport && !has("cells/*/evidence.json") && !has("cells/*/*/evidence.json")
}

// Withdraw takes an earlier report out of dir, so that it cannot be read as that of a run which ends without one.
// It leaves alone the files that Seatrial did not write.
func Withdraw(dir string) error {
	var errs []error
	old := filepath.Join(dir, withdrawn)
	for _, file := range files {
		switch path := filepath.Join(dir, file.name); {
		case !isOurs(path, file.mark):
		case file.name == "report.json" && !isForeign(old, jsonMark):
			errs = append(errs, os.Rename(path, old))
		default:
			errs = append(errs, os.Remove(path))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("removing the earlier report: %w", err)
	}
	return nil
}

func isForeign(path string, mark *regexp.Regexp) bool {
	_, err := os.Lstat(path)
	return err == nil && !isOurs(path, mark)
}

// isOurs reports whether path is a file, and no link, with mark in its first kilobyte.
func isOurs(path string, mark *regexp.Regexp) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(decoded(io.LimitReader(file, 1<<10)))
	return err == nil && mark.Match(start)
}

// Write puts report.json, junit.xml, summary.md, compatibility.md and index.html into dir, which it makes if need be.
// Each is replaced atomically, and none before all are on the disk. The evidence of cells that r lacks is then removed.
// Other files are left alone. So is one that another program has put under one of these names,
// which is an error once the rest are written.
func Write(dir string, r Report) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	var staged []*renameio.PendingFile
	defer func() {
		for _, pending := range staged {
			_ = pending.Cleanup() // It removes only what an error has left, and that error says more.
		}
	}()
	for _, file := range files {
		var content bytes.Buffer
		if err := rescue.Do(func() error { return file.render(&content, r) }); err != nil {
			return fmt.Errorf("rendering %s: %w", file.name, err)
		}
		path := filepath.Join(dir, file.name)
		pending, err := renameio.NewPendingFile(path,
			renameio.WithTempDir(dir), renameio.WithPermissions(0o644), renameio.WithExistingPermissions())
		if err == nil {
			staged = append(staged, pending)
			_, err = pending.Write(content.Bytes())
		}
		if err == nil {
			err = pending.Sync()
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
	}
	var foreign []string
	for i, pending := range staged {
		if path := filepath.Join(dir, files[i].name); isForeign(path, files[i].mark) {
			foreign = append(foreign, files[i].name)
		} else if err := pending.CloseAtomicallyReplace(); err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
	}
	if len(foreign) > 0 {
		return foreignError(dir, foreign)
	}
	return removeEarlier(dir, r)
}
