package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/seatrial/seatrial/internal/rescue"
)

var files = []struct {
	name   string
	render func(io.Writer, Report) error
	// mark is near the start of the file if Seatrial wrote it.
	mark string
}{
	{"report.json", writeJSON, `"schemaVersion"`},
	{"junit.xml", writeJUnit, `<testsuites name="seatrial"`},
	{"summary.md", writeMarkdown, "# Seatrial: "},
	{"compatibility.md", writeCompatibility, "| add-on | Kubernetes claimed |"},
	{"index.html", writeHTML, "<title>Seatrial: "},
}

// withdrawn is the name under which Withdraw keeps report.json, until Write has replaced it.
const withdrawn = "report.json.old"

// Withdraw takes an earlier report out of dir, so that it cannot be read as that of a run which ends without one.
// It leaves alone the files that Seatrial did not write.
func Withdraw(dir string) error {
	var errs []error
	for _, file := range files {
		switch path := filepath.Join(dir, file.name); {
		case !startsWith(path, file.mark):
		case file.name == "report.json":
			errs = append(errs, os.Rename(path, filepath.Join(dir, withdrawn)))
		default:
			errs = append(errs, os.Remove(path))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("removing the earlier report: %w", err)
	}
	return nil
}

// startsWith reports whether path is a file with mark in its first kilobyte.
func startsWith(path, mark string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(decoded(io.LimitReader(file, 1<<10)))
	return err == nil && bytes.Contains(start, []byte(mark))
}

// Write puts report.json, junit.xml, summary.md, compatibility.md and index.html into dir, which it makes if need be.
// Each is replaced atomically, and none before all are on the disk. Other files are left alone.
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
	for i, pending := range staged {
		if err := pending.CloseAtomicallyReplace(); err != nil {
			return fmt.Errorf("writing %s: %w", filepath.Join(dir, files[i].name), err)
		}
	}
	if err := os.Remove(filepath.Join(dir, withdrawn)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
