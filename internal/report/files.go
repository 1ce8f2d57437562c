package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

var files = []struct {
	name   string
	render func(io.Writer, Report) error
}{
	{"report.json", writeJSON},
	{"junit.xml", writeJUnit},
	{"summary.md", writeMarkdown},
	{"compatibility.md", writeCompatibility},
	{"index.html", writeHTML},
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
		if err := file.render(&content, r); err != nil {
			return fmt.Errorf("rendering %s: %w", file.name, err)
		}
		path := filepath.Join(dir, file.name)
		pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithPermissions(0o644), renameio.WithExistingPermissions())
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
	return nil
}
