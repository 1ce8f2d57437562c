package report

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A part is one of the runs that are merged.
type part struct {
	Report
	dir string
}

// Merge joins the runs in dirs into the report of one run, and copies their evidence into out, which may be one of
// dirs. They are either all the shards of one plan, or whole runs with no cell in common. What Merge refuses leaves
// out as it was. The report's own files are left to Write.
func Merge(out string, dirs []string) (Report, error) {
	if len(dirs) == 0 {
		return Report{}, errors.New("there is no report to merge: name the --out folder of each run")
	}
	parts := make([]part, len(dirs))
	var errs []error
	for i, dir := range dirs {
		r, err := Read(dir)
		parts[i] = part{r, dir}
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return Report{}, err
	}
	for _, check := range []func([]part) error{sameKind, everyShardOnce, everyCellOnce, allCells, sameSources, sameImages} {
		if err := check(parts); err != nil {
			return Report{}, err
		}
	}
	if err := gather(out, parts); err != nil {
		return Report{}, err
	}
	return join(parts), nil
}

func join(parts []part) Report {
	first := parts[0]
	r := Report{SchemaVersion: SchemaVersion, Seatrial: first.Seatrial, Profile: first.Profile, Release: first.Release}
	if first.Plan.Sharded() {
		r.Plan = spec.Part{Digest: first.Plan.Digest, Cells: first.Plan.Cells, Shard: 1, Shards: 1}
	} else if len(parts) == 1 {
		r.Plan = first.Plan
	}
	for _, p := range parts {
		if p.Profile != r.Profile {
			r.Profile = ""
		}
		r.Cells = append(r.Cells, p.Cells...)
		r.ChangedSince = cmp.Or(r.ChangedSince, p.ChangedSince)
		r.Filtered = r.Filtered || p.Filtered
		r.Required.Cells = append(r.Required.Cells, p.Required.Cells...)
		r.Required.Unknown = cmp.Or(r.Required.Unknown, p.Required.Unknown)
	}
	r.Required.Digest = first.Required.Digest
	r.Required.Cells = lists.Unique(r.Required.Cells)
	r.Differences = differences(parts)
	// The scenarios of one add-on and version are in one shard, already in the plan's order.
	slices.SortStableFunc(r.Cells, func(a, b Cell) int {
		aName, aVariant, _ := strings.Cut(a.Addon, "/")
		bName, bVariant, _ := strings.Cut(b.Addon, "/")
		return cmp.Or(strings.Compare(aName, bName), strings.Compare(aVariant, bVariant), minor(a.Kubernetes)-minor(b.Kubernetes))
	})
	r.Started, r.Seconds = busy(parts)
	return r
}

// busy returns when the first part began, and for how long at least one was running.
func busy(parts []part) (started time.Time, seconds float64) {
	parts = slices.SortedFunc(slices.Values(parts), func(a, b part) int { return a.Started.Compare(b.Started) })
	var total time.Duration
	until := parts[0].Started
	for _, p := range parts {
		if p.Started.After(until) {
			until = p.Started
		}
		if end := p.Started.Add(time.Duration(p.Seconds * float64(time.Second))); end.After(until) {
			total += end.Sub(until)
			until = end
		}
	}
	return parts[0].Started, total.Round(100 * time.Millisecond).Seconds()
}
