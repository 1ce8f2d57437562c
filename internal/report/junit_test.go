package report

import (
	"encoding/xml"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestJUnit(t *testing.T) {
	r := mixed()
	r.Cells[0].Reason = `]]></failure><a b="&`
	var got junitSuites
	if err := xml.Unmarshal([]byte(rendered(t, writeJUnit, r)), &got); err != nil {
		t.Fatal(err)
	}
	if want := (junitCounts{Tests: 7, Failures: 1, Errors: 2, Skipped: 3}); got.junitCounts != want || len(got.Suites) != 2 {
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
