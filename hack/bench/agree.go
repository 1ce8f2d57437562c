package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/internal/report"
)

// A part has this much work for each cluster that runs at once, which keeps it under 20 minutes.
const (
	addonsPerCluster     = 3
	freshCellsPerCluster = 7
)

// An agreement takes each add-on of the defects profile through its own scenario and the basic group, chained and with --fresh.
type agreement struct {
	bench
	// chained and fresh name the parts of the two ways.
	chained, fresh []string
}

func (b bench) agreementParts(ctx context.Context) (parts []part, err error) {
	byAddon, err := b.defectRows(ctx)
	if err != nil {
		return nil, err
	}
	a := &agreement{bench: b}
	for some := range slices.Chunk(byAddon, addonsPerCluster*b.parallel) {
		name := fmt.Sprint("agree-chained-", len(a.chained)+1)
		a.chained, parts = append(a.chained, name), append(parts, a.part(name, slices.Concat(some...)))
	}
	rows := slices.Concat(byAddon...)
	slices.SortStableFunc(rows, func(x, y row) int { return cmp.Compare(turn(y), turn(x)) })
	for some := range slices.Chunk(rows, freshCellsPerCluster*b.parallel) {
		name := fmt.Sprint("agree-fresh-", len(a.fresh)+1)
		a.fresh, parts = append(a.fresh, name), append(parts, a.part(name, some, "--fresh"))
	}
	return parts, nil
}

// turn is how late a row's scenario comes in a chain. The later it comes, the more a chain could change, so those are compared first.
func turn(r row) int { return slices.Index(basicGroup, r.Scenarios[0]) }

func (a *agreement) part(name string, rows []row, flags ...string) part {
	return part{name, func(ctx context.Context) error {
		if err := writeMatrix(rows); err != nil {
			return err
		}
		defer os.Remove(matrixFile)
		r, err := a.seatrial(ctx, name, append(flags, "--file", matrixFile, "--parallel", strconv.Itoa(a.parallel))...)
		if err != nil {
			return err
		}
		fmt.Printf("%d cells %s\n", len(r.Cells), r)
		return errors.Join(a.save(name, r), compare(a.cells(a.chained), a.cells(a.fresh)))
	}}
}

// cells are those of the parts that have run.
func (a *agreement) cells(parts []string) (cells []report.Cell) {
	for _, name := range parts {
		r, _ := a.load(name)
		cells = append(cells, r.Cells...)
	}
	return cells
}

// compare fails for each cell that came out differently in the two ways, and for each that could not be judged.
func compare(chained, fresh []report.Cell) (err error) {
	for _, c := range slices.Concat(chained, fresh) {
		if unjudged(c) {
			err = errors.Join(err, fmt.Errorf("%s was not judged: %s", c.Name(), c.Reason))
		}
	}
	var both, agreed int
	for _, c := range chained {
		at := slices.IndexFunc(fresh, func(other report.Cell) bool { return other.Key() == c.Key() })
		if at < 0 {
			continue
		}
		both++
		if got, want := outcome(c), outcome(fresh[at]); got != want {
			err = errors.Join(err, fmt.Errorf("%s: %s in a chain, and %s with --fresh", c.Name(), got, want))
		} else if !unjudged(c) {
			agreed++
		}
	}
	fmt.Printf("So far, %d cells have run chained and %d with --fresh. Of the %d that have run both ways, %d agree.\n",
		len(chained), len(fresh), both, agreed)
	return err
}

// brokenBefore starts the reason of an upgrade whose older release has the fixture's defect too. The cause follows it.
const brokenBefore = "the upgradeFrom release does not come up: "

// unjudged reports whether a cell's error is the lab's.
func unjudged(c report.Cell) bool {
	return c.Verdict == report.Error && !strings.HasPrefix(c.Reason, brokenBefore)
}

// outcome is a cell's verdict and the causes of its errors.
func outcome(c report.Cell) string {
	var causes []string
	if finding, found := strings.CutPrefix(c.Reason, brokenBefore); found {
		cause, _, _ := strings.Cut(finding, ":")
		causes = append(causes, cause)
	}
	for _, f := range c.Findings {
		if f.Severity == report.SeverityError {
			causes = append(causes, f.Cause)
		}
	}
	slices.Sort(causes)
	return strings.Join(append([]string{string(c.Verdict)}, slices.Compact(causes)...), " ")
}
