package e2e

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"regexp"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// teardown bounds the wait for the clusters to go, where Ginkgo would allow 30 s after an interrupt.
const teardown = 5 * time.Minute

// started is about when go test began to count its -timeout.
var started = time.Now()

// A container is the state behind one Describe.
type container struct {
	text     string
	runCells cellsFunc
	options  run.Options
	planned  []spec.Cell
	err      error

	// selected holds the cells that pass Ginkgo's filters, and place maps a planned cell to its index there.
	selected []spec.Cell
	place    map[int]int
	// runner is started by the first spec, so that no cluster starts where none runs.
	runner *runner
	// deadline is when the cells must end because of go test's -timeout. It is zero if there is none.
	deadline time.Time
}

// describe uses Ginkgo's reporting nodes for its setup and teardown, because
// a suite can have only one BeforeSuite and
// one AfterSuite, and those are the project's. Reporting nodes also run after an interrupt.
func describe(text string, o Options, runCells cellsFunc) bool {
	c := &container{text: text, runCells: runCells}
	ginkgo.ReportBeforeSuite(func(suite ginkgo.Report) {
		if err := c.choose(suite); err != nil {
			ginkgo.Fail(err.Error())
		}
	})
	ginkgo.ReportAfterSuite(text, c.finish, ginkgo.NodeTimeout(teardown))
	// The offset credits the container to Describe's caller, for --focus-file.
	return ginkgo.Describe(text, ginkgo.Offset(2), func() {
		c.options, c.planned, c.err = o.plan()
		for i, cell := range c.planned {
			ginkgo.It(specText(cell), specLabels(cell), func(ctx ginkgo.SpecContext) { c.await(ctx, i) })
		}
	})
}

// choose selects the cells to run. A wrong matrix fails the suite here, where no filter can hide it.
func (c *container) choose(suite ginkgo.Report) error {
	if c.err != nil {
		return c.err
	}
	if given := flag.Lookup("test.timeout"); given != nil {
		if timeout, err := time.ParseDuration(given.Value.String()); err == nil && timeout > 0 {
			c.deadline = inTimeFor(started.Add(timeout))
		}
	}
	passes, err := filter(suite, c.text)
	if err != nil {
		return err
	}
	c.selected = nil
	c.place = map[int]int{}
	for i, cell := range c.planned {
		if passes(cell) {
			c.place[i] = len(c.selected)
			c.selected = append(c.selected, cell)
		}
	}
	c.options.Filtered = len(c.selected) < len(c.planned)
	if suite.SuiteConfig.ParallelTotal > 1 && len(c.selected) > 0 {
		return errors.New("one process owns Seatrial's clusters and runs the cells in parallel by itself: " +
			"run Ginkgo without -p and --procs, and set Options.Parallel instead")
	}
	return nil
}

func (c *container) await(ctx ginkgo.SpecContext, planned int) {
	index, ok := c.place[planned]
	if !ok {
		ginkgo.Fail("this spec's cell was not started, because Ginkgo's filters seemed to leave it out")
	}
	if c.runner == nil {
		c.runner = start(c.runCells, c.selected, c.options)
	}
	var wait context.Context = ctx
	if !c.deadline.IsZero() {
		var cancel context.CancelFunc
		wait, cancel = context.WithDeadlineCause(ctx, c.deadline, errTimeoutNear)
		defer cancel()
	}
	result, err := c.runner.await(wait, index)
	if ctx.Err() != nil {
		return // Ginkgo reports the interrupt or the timeout itself.
	}
	if err != nil {
		ginkgo.AbortSuite(cmp.Or(context.Cause(wait), err).Error())
	}
	ginkgo.AddReportEntry("seatrial", result, ginkgo.ReportEntryVisibilityNever)
	switch {
	case !result.Verdict.OK():
		ginkgo.Fail(result.Text())
	case result.Verdict != diagnose.Pass:
		ginkgo.Skip(result.SkipMessage())
	}
}

func (c *container) finish(ginkgo.SpecContext, ginkgo.Report) {
	if c.runner == nil {
		return
	}
	if err := c.runner.stop(); err != nil {
		ginkgo.Fail(err.Error())
	}
}

func specText(c spec.Cell) string {
	return report.Plain(c.Addon + " on " + c.Kubernetes.String() + ": " + c.Key().Column())
}

// operators are the characters that Ginkgo keeps for its filters, and refuses in a label.
var operators = regexp.MustCompile(`[&|!,()/]`)

func specLabels(c spec.Cell) ginkgo.Labels {
	addon, variant, _ := strings.Cut(c.Addon, "/")
	labels := ginkgo.Labels{
		"seatrial", "addon:" + addon, "variant:" + cmp.Or(variant, "default"),
		"k8s:" + c.Kubernetes.String(), "scenario:" + c.Scenario.Name,
	}
	if installer := c.Key().Installer; installer != "" {
		labels = append(labels, "installer:"+installer)
	}
	for i, label := range labels {
		labels[i] = operators.ReplaceAllString(label, "-")
	}
	return labels
}

// filter tells ahead which specs Ginkgo will run, which it reveals only one spec at a time.
// Its other filters, such as --focus-file and FIt, take all of a container's cells or none.
func filter(suite ginkgo.Report, container string) (func(spec.Cell) bool, error) {
	config := suite.SuiteConfig
	labelled, err := types.ParseLabelFilter(config.LabelFilter)
	if err != nil {
		return nil, err
	}
	focus, err := regexp.Compile(strings.Join(config.FocusStrings, "|"))
	if err != nil {
		return nil, err
	}
	skip, err := regexp.Compile(strings.Join(config.SkipStrings, "|"))
	if err != nil {
		return nil, err
	}
	prefix := suite.SuiteDescription + " "
	if container != "" {
		prefix += container + " "
	}
	return func(c spec.Cell) bool {
		text := prefix + specText(c)
		skipped := skip.String() != "" && skip.MatchString(text)
		return !skipped && focus.MatchString(text) && labelled(append(specLabels(c), suite.SuiteLabels...))
	}, nil
}
