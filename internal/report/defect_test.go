package report

import (
	"fmt"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
)

func TestVersionRange(t *testing.T) {
	for _, tc := range []struct {
		found, tried []int
		want         string
	}{
		{[]int{22, 23, 24}, []int{20, 21, 22, 23, 24}, "from 1.22"},
		{[]int{20, 21}, []int{20, 21, 22}, "up to 1.21"},
		{[]int{22, 23}, []int{15, 22, 23}, "1.22–1.23"},
		{[]int{22, 23}, []int{21, 22, 23, 24}, "1.22–1.23"},
		{[]int{23, 34}, []int{22, 23, 34}, "1.23, 1.34"},
		{[]int{15, 16, 17, 20}, nil, "1.15–1.17, 1.20"},
		{[]int{34}, []int{33, 34}, "1.34"},
	} {
		if got := versionRange(tc.found, tc.tried); got != tc.want {
			t.Errorf("%v of %v: got %q, want %q", tc.found, tc.tried, got, tc.want)
		}
	}
}

func TestOneDefectAcrossVersionsIsOneLine(t *testing.T) {
	for verdict, want := range map[diagnose.Verdict]string{diagnose.Pass: "from 1.22", diagnose.Error: "1.22–1.30"} {
		r := Report{Cells: []Cell{{
			Addon: "volcano", Kubernetes: "v1.21.0", Scenario: "install", Verdict: verdict,
			Findings: []Finding{{Cause: "api-deprecated", Severity: diagnose.SeverityWarning}},
		}}}
		for minor := 22; minor <= 30; minor++ {
			c := unserved()
			c.Kubernetes = fmt.Sprintf("v1.%d.0", minor)
			r.Cells = append(r.Cells, c)
		}
		got := defects(r)
		if len(got) != 2 {
			t.Fatalf("got %d defects, want the error and the warning", len(got))
		}
		if d := got[0]; d.Cause != "runtime-api-unserved" || d.Versions != want || d.First != 1 {
			t.Errorf("with %s on 1.21: got %+v first, want the error %s", verdict, d, want)
		}
	}
}

func TestAGridHasOneRowForAMinor(t *testing.T) {
	ran := passed("mine", 30, "restart")
	ran.Kubernetes = "v1.30.9"
	if rows := grids(of(as(diagnose.Error, passed("mine", 30, "install")), ran))[0].Rows; len(rows) != 1 || rows[0].Kubernetes != "v1.30.9" {
		t.Errorf("got %+v", rows)
	}
}
