package report

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestWriteThenRead(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"notes.txt", "report.json"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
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
	if got, want := strings.Join(names, " "), "index.html junit.xml notes.txt report.json summary.md"; got != want {
		t.Errorf("the folder holds %s, want %s", got, want)
	}
}

func TestListsAreNeverNull(t *testing.T) {
	for _, r := range []Report{{}, mixed()} {
		if text := rendered(t, writeJSON, r); strings.Contains(text, "null") || !strings.Contains(text, `"schemaVersion": 1`) {
			t.Errorf("report.json:\n%s", text)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for content, want := range map[string]string{`{"schemaVersion": 2}`: "schemaVersion 2", `{"cells": [`: "unexpected end"} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "report.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func TestJUnit(t *testing.T) {
	r := mixed()
	r.Cells[0].Reason = `]]></failure><a b="&`
	var got junitSuites
	if err := xml.Unmarshal([]byte(rendered(t, writeJUnit, r)), &got); err != nil {
		t.Fatal(err)
	}
	if want := (junitCounts{Tests: 7, Failures: 1, Errors: 2, Skipped: 1}); got.junitCounts != want || len(got.Suites) != 2 {
		t.Fatalf("got %+v in %d suites, want %+v in 2", got.junitCounts, len(got.Suites), want)
	}
	want := junitCase{
		Name: "volcano · v1.23.6 · install", Class: "volcano", Time: "21.400",
		Failure: &junitResult{Message: "runtime-api-unserved", Text: r.Cells[0].Text()},
	}
	if diff := cmp.Diff(want, got.Suites[0].Cases[0]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestManualNamesEveryField(t *testing.T) {
	manual, err := os.ReadFile("../../docs/reports.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range jsonFields(reflect.TypeFor[Report](), map[reflect.Type]bool{}) {
		if !strings.Contains(string(manual), "`"+field+"`") {
			t.Errorf("docs/reports.md lacks the field %s", field)
		}
	}
}

func jsonFields(t reflect.Type, seen map[reflect.Type]bool) []string {
	seen[t] = true
	var names []string
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
		if ft := field.Type; ft.Kind() == reflect.Slice && ft.Elem().Kind() == reflect.Struct && !seen[ft.Elem()] {
			names = append(names, jsonFields(ft.Elem(), seen)...)
		}
	}
	return names
}
