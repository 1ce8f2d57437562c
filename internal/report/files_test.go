package report

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/seatrial/seatrial/internal/diagnose"
)

func TestWriteThenRead(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "notes.txt"), "old")
	put(t, filepath.Join(dir, "report.json"), `{"schemaVersion": 1, "seatrial": "old"}`)
	r := mixed()
	if err := Write(dir, r); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(mixed(), r); diff != "" {
		t.Errorf("Write changed its argument:\n%s", diff)
	}
	got, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(r, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-written +read):\n%s", diff)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	if got, want := strings.Join(names, " "), "compatibility.md index.html junit.xml notes.txt report.json summary.md"; got != want {
		t.Errorf("the folder holds %s, want %s", got, want)
	}
}

// contents maps the path of each file below dir to what it holds.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		all[path] = string(data)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return all
}

// A limit on the size of files stands in for the disk. It holds for a whole process, so the test starts one.
func TestAFullDiskLeavesTheEarlierReportWhole(t *testing.T) {
	const variable = "SEATRIAL_TEST_FULL_FOLDER"
	if dir := os.Getenv(variable); dir != "" {
		// Only the last file is too large.
		size := uint64(len(rendered(t, writeHTML, mixed())) - 1)
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}); err != nil {
			t.Fatal(err)
		}
		if err := Write(dir, mixed()); !errors.Is(err, syscall.EFBIG) || !strings.Contains(err.Error(), "index.html") {
			t.Fatalf("got %v", err)
		}
		return
	}
	dir := t.TempDir()
	if err := Write(dir, of(unserved())); err != nil {
		t.Fatal(err)
	}
	before := contents(t, dir)
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+dir)
	if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v:\n%s", err, out)
	}
	if diff := cmp.Diff(before, contents(t, dir)); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
}

func TestWriteRemovesOnlyTheEvidenceOfOtherCells(t *testing.T) {
	dir := t.TempDir()
	want := map[string]string{}
	for name, stays := range map[string]bool{
		"cells/now/evidence.json": true, "cells/now_run2/evidence.json": true, "cells/now_run3/evidence.json": true,
		"cells/now_run4/evidence.json": false, "cells/each/without-a/evidence.json": false,
		"cells/earlier/evidence.json": false, "cells/earlier/logs/pod.log": false,
		"cells/noted/evidence.json": false, "cells/noted/notes.txt": true, "cells/noted/setting.yaml": true,
		"cells/own/logs/mine.log": true, "cells/own/copy/evidence.json": true, "saved/evidence.json": true,
	} {
		put(t, filepath.Join(dir, name), "text")
		if stays {
			want[name] = "text"
		}
	}
	if err := os.Symlink("../saved", filepath.Join(dir, "cells/link")); err != nil {
		t.Fatal(err)
	}
	repeated := unserved()
	repeated.Evidence, repeated.Runs = "cells/now_run2", []diagnose.Verdict{diagnose.Pass, diagnose.Fail, diagnose.Pass}
	if err := Write(dir, of(repeated)); err != nil {
		t.Fatal(err)
	}
	got := contents(t, dir)
	for _, file := range files {
		delete(got, file.name)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
