// Package enginetest puts shell scripts in the place of Docker and podman.
package enginetest

import (
	"os"
	"path/filepath"
	"testing"
)

// Install leaves only these scripts on PATH, by their names, and gives the test a TMPDIR of its own.
// The scripts themselves keep the usual PATH.
func Install(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nPATH=$SCRIPT_PATH\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("SCRIPT_PATH", os.Getenv("PATH"))
	t.Setenv("PATH", dir)
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("KIND_EXPERIMENTAL_PROVIDER", "")
}
