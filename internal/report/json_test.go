package report

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestListsAreNeverNull(t *testing.T) {
	for _, r := range []Report{{}, mixed(), mixed().Against(mixed())} {
		if text := rendered(t, writeJSON, r); strings.Contains(text, "null") || !strings.Contains(text, `"schemaVersion": 1`) {
			t.Errorf("report.json:\n%s", text)
		}
	}
}

func read(t *testing.T, content string) (Report, error) {
	t.Helper()
	dir := t.TempDir()
	put(t, filepath.Join(dir, "report.json"), content)
	return Read(dir)
}

func utf16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestReadRefuses(t *testing.T) {
	for content, want := range map[string]string{
		`{"cells": {}, "schemaVersion": 2}`: "has schemaVersion 2",
		`{"cells": []}`:                     "has no schemaVersion",
		`{"cells": [`:                       "not a whole report",
		"":                                  "not a whole report",
		utf16(t, unicode.LittleEndian, unicode.IgnoreBOM, `{"schemaVersion": 1}`): "UTF-16 with a byte order mark",
	} {
		if _, err := read(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
	dir := saved(t, Report{})[0]
	if err := os.Truncate(filepath.Join(dir, "report.json"), maxJSON+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Errorf("too large: got %v", err)
	}
}

func TestReadTakesFilesAsPeopleSaveThem(t *testing.T) {
	clean := rendered(t, writeJSON, mixed())
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, content := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": crlf,
		"UTF-16LE": utf16(t, unicode.LittleEndian, unicode.UseBOM, crlf), "UTF-16BE": utf16(t, unicode.BigEndian, unicode.UseBOM, clean),
	} {
		r, err := read(t, content)
		if diff := cmp.Diff(clean, rendered(t, writeJSON, r)); err != nil || diff != "" {
			t.Errorf("%s: %v (-clean +read):\n%s", name, err, diff)
		}
	}
}

// Users keep reports as baselines, so these files are never to be changed. testdata/v1 has every field,
// and each of the others was written by the program of the commit that it is named after.
func TestSchemaVersion1OpensWhole(t *testing.T) {
	for _, dir := range []string{"v1", "13ebd2d/shard-1", "13ebd2d/shard-2", "d01452e/run", "d01452e/release", "d01452e/explore"} {
		t.Run(dir, func(t *testing.T) { opensWhole(t, "testdata/"+dir) })
	}
}

func TestReleasedReportsMergeAndServeAsABaseline(t *testing.T) {
	older, err := Merge(t.TempDir(), []string{"testdata/13ebd2d/shard-2", "testdata/13ebd2d/shard-1"})
	if err != nil || older.tally() != "8 cells: 4 fail, 4 partial" || len(older.Differences) > 0 {
		t.Fatalf("%v; %s; %q", err, older.tally(), older.Differences)
	}
	now := of(slices.Clone(older.Cells)...)
	for i := range now.Cells {
		now.Cells[i].Installer, now.Cells[i].InstallerVersion = "helm3", "v3.22.1"
	}
	if r := now.Against(older); len(r.Baseline.Standing) != 4 || r.ExitCode() != 0 {
		t.Errorf("got %+v", r.Baseline)
	}
}

func opensWhole(t *testing.T, dir string) {
	r, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	var kept, written map[string]any
	keptErr := json.Unmarshal([]byte(contents(t, dir)["report.json"]), &kept)
	if err := errors.Join(keptErr, json.Unmarshal([]byte(rendered(t, writeJSON, r)), &written)); err != nil {
		t.Fatal(err)
	}
	// These are worded anew each time.
	for _, field := range []string{"notQualifiedBecause", "knownFailures"} {
		if kept[field] != nil && written[field] == nil {
			t.Errorf("%s is empty", field)
		}
		written[field] = kept[field]
	}
	added := cmp.FilterPath(func(p cmp.Path) bool {
		old, _ := p.Last().Values()
		_, isField := p.Last().(cmp.MapIndex)
		return isField && !old.IsValid()
	}, cmp.Ignore())
	if diff := cmp.Diff(kept, written, added); diff != "" {
		t.Errorf("(-kept +written again):\n%s", diff)
	}
}
