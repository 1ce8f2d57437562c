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
	if err := os.MkdirAll(filepath.Join(dir, "logs"), 0o755); err != nil {
		return fmt.Errorf("write evidence: %w", err)
	}
	judged, err1 := json.MarshalIndent(record.Evidence, "", " ")
	changes, err2 := json.MarshalIndent(record.Changes, "", " ")
	errs := []error{err1, err2}
	for name, text := range map[string][]byte{"evidence.json": judged, "changes.json": changes, "audit.jsonl": record.Audit} {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), r.JSON(text), 0o644))
	}
	for name, text := range record.Logs {
		errs = append(errs, os.WriteFile(filepath.Join(dir, "logs", filepath.Base(name)), []byte(r.Text(text)), 0o644))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("write evidence: %w", err)
	}
	return nil
}
