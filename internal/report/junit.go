package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/seatrial/seatrial/internal/diagnose"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Time   string       `xml:"time,attr"`
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time       string           `xml:"time,attr"`
	Properties *junitProperties `xml:"properties"`
	Cases      []junitCase      `xml:"testcase"`
}

type junitProperties struct {
	All []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    string       `xml:"time,attr"`
	Failure *junitResult `xml:"failure"`
	Error   *junitResult `xml:"error"`
	Skipped *junitResult `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a suite for each add-on and a case for each cell.
func writeJUnit(w io.Writer, r Report) error {
	all := junitSuites{Name: "seatrial", Time: junitTime(r.Seconds)}
	failing := r.failing()
	for _, g := range grids(r) {
		suite, seconds := junitSuite{Name: Plain(g.Addon)}, 0.0
		for _, s := range g.slots {
			test := newJUnitCase(*s.Cell, failing(*s.Cell))
			suite.Cases = append(suite.Cases, test)
			suite.count(test)
			all.count(test)
			seconds += s.Seconds
		}
		suite.Time = junitTime(seconds)
		all.Suites = append(all.Suites, suite)
	}
	// The schema allows properties only in a suite. This one has no case, so that the counts stay those of the cells.
	if q := r.qualification(); q != nil {
		properties := &junitProperties{[]junitProperty{{"release", q.Word()}}}
		for _, row := range q.Rows() {
			properties.All = append(properties.All, junitProperty{row.Label, row.Text})
		}
		all.Suites = append(all.Suites, junitSuite{Name: "release: " + q.Word(), Time: junitTime(0), Properties: properties})
	}
	for _, notice := range r.notices() {
		all.Suites = append(all.Suites, junitSuite{Name: Plain(notice), Time: junitTime(0)})
	}
	// A reader of this file alone must not take the run for green.
	if shortfall := r.Shortfall(); shortfall != "" {
		test := junitCase{Name: r.outcome(), Class: "seatrial", Time: junitTime(0), Error: &junitResult{Message: shortfall}}
		suite := junitSuite{Name: "seatrial", Time: junitTime(0), Cases: []junitCase{test}}
		suite.count(test)
		all.count(test)
		all.Suites = append(all.Suites, suite)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

// newJUnitCase is red exactly where the exit status is: a cell that the host could not run is an error.
// It is green only for a pass.
func newJUnitCase(c Cell, failing bool) junitCase {
	test := junitCase{Name: c.Name(), Class: Plain(c.Addon), Time: junitTime(c.Seconds)}
	switch {
	case failing:
		test.Failure = &junitResult{Message: c.trouble(), Text: c.Text()}
	case c.Verdict == diagnose.Fail:
		test.Skipped = &junitResult{Message: "as in the baseline: " + c.trouble(), Text: c.Text()}
	case !c.Verdict.OK():
		test.Error = &junitResult{Message: c.trouble(), Text: c.Text()}
	case c.Verdict == diagnose.NotApplicable:
		test.Skipped = &junitResult{Message: c.trouble()}
	case c.Verdict != diagnose.Pass:
		test.Skipped = &junitResult{Message: c.SkipMessage(), Text: c.Text()}
	default:
		test.Output = c.Text()
	}
	return test
}

// SkipMessage says why a cell that is no failure is no pass either.
func (c Cell) SkipMessage() string {
	if c.Verdict == diagnose.Partial {
		return "partial: no defect was found, but not all was checked"
	}
	return string(c.Verdict) + ": " + c.trouble()
}

func (n *junitCounts) count(test junitCase) {
	n.Tests++
	switch {
	case test.Failure != nil:
		n.Failures++
	case test.Error != nil:
		n.Errors++
	case test.Skipped != nil:
		n.Skipped++
	}
}

func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }
