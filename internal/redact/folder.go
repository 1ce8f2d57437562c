package redact

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/internal/evidence"
)

// Write puts the record into dir, redacted.
func (r *Redactor) Write(dir string, record evidence.Record) error {
	judged, err1 := json.MarshalIndent(record.Evidence, "", " ")
	changes, err2 := json.MarshalIndent(record.Changes, "", " ")
	errs := []error{err1, err2}
	files := map[string][]byte{"evidence.json": r.JSON(judged), "changes.json": r.JSON(changes), "audit.jsonl": r.JSON(record.Audit)}
	for name, text := range record.Logs {
		files[filepath.Join("logs", filepath.Base(name))] = []byte(r.Text(text))
	}
	for i, render := range record.Renders {
		text, err := r.manifests(render)
		errs = append(errs, err)
		files[filepath.Join("manifests", fmt.Sprintf("%d-%s.yaml", i+1, render.Action))] = text
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o644))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("write evidence: %w", err)
	}
	return nil
}
