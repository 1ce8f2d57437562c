package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// judge gives a cell's verdict and its reason, and lists the entries of allow and known that matched nothing.
func judge(cell spec.Cell, findings []diagnose.Finding, err error) (verdict report.Verdict, reason string, unmatched []string) {
	failures := slices.DeleteFunc(slices.Clone(findings), func(f diagnose.Finding) bool { return f.Warning })
	idle, nothingToActOn := errors.AsType[*fault.NotApplicableError](err)
	switch {
	case errors.Is(err, cluster.ErrUnsupported):
		return report.Skipped, err.Error(), nil
	case nothingToActOn && len(failures) == 0:
		return report.NotApplicable, idle.Why, nil
	case err != nil && !nothingToActOn:
		return report.Error, err.Error(), nil
	}
	for _, allow := range cell.Allow {
		if len(absent(allow, findings)) == len(allow.Causes) {
			unmatched = append(unmatched, "allow: "+allow.String())
		}
	}
	var whys, missing []string
	for _, known := range cell.Known {
		whys = append(whys, known.Why)
		if causes := absent(known, failures); len(causes) > 0 {
			missing, unmatched = append(missing, causes...), append(unmatched, "known: "+known.String())
		}
	}
	unknown := slices.DeleteFunc(slices.Clone(failures), func(f diagnose.Finding) bool { return covered(f, cell.Known) })
	switch {
	case len(missing) > 0:
		reason = fmt.Sprintf("it is listed as known to fail with %s, and no longer does: update the entry", strings.Join(missing, ", "))
		return report.Fail, reason, unmatched
	case len(unknown) > 0:
		return report.Fail, despite(cell.Allow, unknown), unmatched
	case len(failures) > 0:
		return report.Known, strings.Join(whys, "; "), unmatched
	}
	return report.Pass, "", unmatched
}

// despite explains a failure that an entry of allow names.
func despite(allow []spec.Exception, failures []diagnose.Finding) string {
	for _, f := range failures {
		if covered(f, allow) {
			return fmt.Sprintf("allow does not cover this %s, because it left a step or a check undone: fix it, or list it under known", f.Cause)
		}
	}
	return ""
}

// covered reports whether each object of a finding is named by one of the entries.
func covered(f diagnose.Finding, entries []spec.Exception) bool {
	for _, object := range f.Objects() {
		if !slices.ContainsFunc(entries, func(e spec.Exception) bool { return e.Matches(f.Cause, object.String()) }) {
			return false
		}
	}
	return true
}

// absent lists the causes of an entry that no finding has.
func absent(entry spec.Exception, findings []diagnose.Finding) []string {
	// Only `explore` looks for an ignored value, so a cell cannot say that it is gone.
	causes := slices.DeleteFunc(slices.Clone(entry.Causes), func(id string) bool { return id == cause.ValueIgnored })
	for _, f := range findings {
		for _, object := range f.Objects() {
			causes = slices.DeleteFunc(causes, func(id string) bool { return id == f.Cause && entry.Matches(id, object.String()) })
		}
	}
	return causes
}

// seenOf narrows entries to the causes that were found. A provider that checks only a part cannot say that the others are gone.
func seenOf(entries []spec.Exception, findings []diagnose.Finding) []spec.Exception {
	var seen []spec.Exception
	for _, entry := range entries {
		unseen := absent(entry, findings)
		entry.Causes = slices.DeleteFunc(slices.Clone(entry.Causes), func(id string) bool { return slices.Contains(unseen, id) })
		if len(entry.Causes) > 0 {
			seen = append(seen, entry)
		}
	}
	return seen
}
