package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// A Record is what a cell leaves on disk.
type Record struct {
	// Evidence is what the last judgement was made on.
	Evidence *Evidence
	Changes  []Change
	// Audit holds the audit log's lines for the add-on's service accounts.
	Audit []byte
	// Logs maps a file name to a container's log.
	Logs map[string]string
}

// A Change is one step in the life of an object.
type Change struct {
	At     time.Time `json:"at"`
	Object string    `json:"object"`
	State  string    `json:"state"`
}

// Write puts the record into dir, redacted.
func (r *Redactor) Write(dir string, record Record) error {
	if err := os.MkdirAll(filepath.Join(dir, "logs"), 0o755); err != nil {
		return fmt.Errorf("write evidence: %w", err)
	}
	evidence, err1 := json.MarshalIndent(record.Evidence, "", " ")
	changes, err2 := json.MarshalIndent(record.Changes, "", " ")
	errs := []error{err1, err2}
	for name, text := range map[string][]byte{"evidence.json": evidence, "changes.json": changes, "audit.jsonl": record.Audit} {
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
