package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// evidenceFiles are what a run writes into a cell's folder. The first is always there.
// The values that `explore` leaves are not among them, since the commands that it has printed read those.
var evidenceFiles = []string{"evidence.json", "changes.json", "audit.jsonl", "logs", "manifests", "recording.txtar"}

// RunSuffix ends the name of the folder of a cell's run under --repeat. The first is run 1.
func RunSuffix(run int) string {
	if run < 2 {
		return ""
	}
	return fmt.Sprint("_run", run)
}

// removeEarlier deletes what earlier runs have left in dir: the withdrawn report, and the evidence of cells that r does not have.
func removeEarlier(dir string, r Report) error {
	reported := map[string]bool{}
	for _, c := range r.Cells {
		name, _, _ := strings.Cut(strings.TrimPrefix(c.Evidence, "cells/"), "/")
		reported[name] = true
		first := strings.TrimSuffix(name, RunSuffix(slices.Index(c.Runs, c.Verdict)+1))
		for i := range c.Runs {
			reported[first+RunSuffix(i+1)] = true
		}
	}
	_, err := removeEvidence(filepath.Join(dir, "cells"), func(name string) bool { return !reported[name] })
	if old := filepath.Join(dir, withdrawn); isOurs(old, jsonMark) {
		err = errors.Join(err, os.Remove(old))
	}
	return err
}

// removeEvidence deletes the evidence in the folders of dir that stale picks, and each folder that this leaves empty.
func removeEvidence(dir string, stale func(name string) bool) (removed bool, err error) {
	entries, _ := os.ReadDir(dir) // A run whose cells got no cluster has made none.
	for _, entry := range entries {
		if !entry.IsDir() || !stale(entry.Name()) {
			continue
		}
		folder := filepath.Join(dir, entry.Name())
		// Under forEach, each prerequisite has a folder in the cell's.
		ours, inner := removeEvidence(folder, func(name string) bool { return strings.HasPrefix(name, "without-") })
		err = errors.Join(err, inner)
		if _, absent := os.Lstat(filepath.Join(folder, evidenceFiles[0])); absent == nil {
			ours = true
			for _, name := range evidenceFiles {
				err = errors.Join(err, os.RemoveAll(filepath.Join(folder, name)))
			}
		}
		if ours {
			removed = true
			_ = os.Remove(folder) // This fails where the user has put something there.
		}
	}
	return removed, err
}
