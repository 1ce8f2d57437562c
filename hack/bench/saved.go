package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// A saved run counts only beside those of the same program and selection.
type saved struct {
	Of  string
	Run run
}

// subject names the program and the selection that are measured.
func (b bench) subject() (string, error) {
	binary, err := os.Open(program)
	if err != nil {
		return "", err
	}
	defer binary.Close()
	// It is not read whole, because a child's peak memory on Linux starts at that of its parent.
	digest := sha256.New()
	_, err = io.Copy(digest, binary)
	return fmt.Sprintf("%x %s %s %s %d", digest.Sum(nil), b.k8s, b.addons, b.scenarios, b.parallel), err
}

func (b bench) save(part string, r run) error {
	text, err := json.Marshal(saved{b.of, r})
	return errors.Join(err, os.WriteFile(filepath.Join(results, part+".json"), text, 0o644))
}

// load returns the run of a part, if that has run on the same subject.
func (b bench) load(part string) (r run, ok bool) {
	var s saved
	text, _ := os.ReadFile(filepath.Join(results, part+".json")) // without it, decoding fails
	if json.Unmarshal(text, &s) != nil || s.Of != b.of {
		return run{}, false
	}
	return s.Run, true
}
