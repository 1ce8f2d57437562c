package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write puts report.json, junit.xml, summary.md and index.html into dir, which it makes if need be.
// Each file is replaced atomically, and other files are left alone.
func Write(dir string, r Report) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	for _, file := range []struct {
		name   string
		render func(io.Writer, Report) error
	}{
		{"report.json", writeJSON},
		{"junit.xml", writeJUnit},
		{"summary.md", writeMarkdown},
		{"index.html", writeHTML},
	} {
		var content bytes.Buffer
		if err := file.render(&content, r); err != nil {
			return fmt.Errorf("rendering %s: %w", file.name, err)
		}
		path := filepath.Join(dir, file.name)
		if err := renameio.WriteFile(path, content.Bytes(), 0o644, renameio.WithTempDir(dir)); err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
	}
	return nil
}

// Read loads the report.json in dir.
func Read(dir string) (Report, error) {
	path := filepath.Join(dir, "report.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return Report{}, fmt.Errorf("reading the report: %w", err)
	}
	var r Report
	if err := json.Unmarshal(data, &r); err != nil {
		return Report{}, fmt.Errorf("%s: %w", path, err)
	}
	if r.SchemaVersion != SchemaVersion {
		return Report{}, fmt.Errorf("%s has schemaVersion %d, and this Seatrial reads %d", path, r.SchemaVersion, SchemaVersion)
	}
	return r, nil
}

func writeJSON(w io.Writer, r Report) error {
	r.SchemaVersion = SchemaVersion
	r.Cells = append([]Cell{}, r.Cells...)
	for i := range r.Cells {
		r.Cells[i].Findings = withoutNulls(r.Cells[i].Findings)
	}
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(r)
}

// withoutNulls copies findings so that each list is encoded as [] and never as null.
func withoutNulls(findings []Finding) []Finding {
	out := make([]Finding, len(findings))
	for i, f := range findings {
		f.Evidence = append([]string{}, f.Evidence...)
		f.Consequences = withoutNulls(f.Consequences)
		out[i] = f
	}
	return out
}
