package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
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

// String names the part in a message: "out-2 (shard 2/3)".
func (p part) String() string {
	if p.Plan.Sharded() {
		return fmt.Sprintf("%s (shard %d/%d)", Plain(p.dir), p.Plan.Shard, p.Plan.Shards)
	}
	return Plain(p.dir)
}

func sameKind(parts []part) error {
	a := parts[0]
	for _, b := range parts[1:] {
		switch {
		case a.Seatrial != b.Seatrial:
			return fmt.Errorf("%s is from Seatrial %s, and %s from %s: run them all with one version",
				a, Plain(a.Seatrial), b, Plain(b.Seatrial))
		case a.Plan.Sharded() != b.Plan.Sharded():
			return fmt.Errorf("one of %s and %s is a shard, and the other a whole run: merge the shards by themselves first", a, b)
		case a.Plan.Sharded() && a.Plan.Shards != b.Plan.Shards:
			return fmt.Errorf("%s and %s are mismatched shards: give each the same N in --shard I/N", a, b)
		case a.Plan.Sharded() && (a.Plan.Digest != b.Plan.Digest || a.Plan.Cells != b.Plan.Cells):
			return fmt.Errorf("%s and %s are mismatched shards, of different plans (%d cells, %s; %d cells, %s): "+
				"give each the same matrix, values and selection",
				a, b, a.Plan.Cells, Plain(a.Plan.Digest), b.Plan.Cells, Plain(b.Plan.Digest))
		case a.Release != b.Release:
			return fmt.Errorf("only one of %s and %s is a release run: run both with the release profile, or neither", a, b)
		}
	}
	return nil
}

func everyShardOnce(parts []part) error {
	count := parts[0].Plan.Shards
	if !parts[0].Plan.Sharded() {
		return nil
	}
	seen := map[int]string{}
	for _, p := range parts {
		if p.Plan.Shard < 1 || p.Plan.Shard > count {
			return fmt.Errorf("%s is no shard from 1 to %d", p, count)
		}
		if dir, ok := seen[p.Plan.Shard]; ok {
			return fmt.Errorf("shard %d/%d comes twice, in %s and in %s", p.Plan.Shard, count, Plain(dir), Plain(p.dir))
		}
		seen[p.Plan.Shard] = p.dir
	}
	if len(seen) == count {
		return nil
	}
	const most = 20
	var missing []string
	for i := 1; i <= count && len(missing) < most; i++ {
		if _, ok := seen[i]; !ok {
			missing = append(missing, strconv.Itoa(i)+"/"+strconv.Itoa(count))
		}
	}
	if more := count - len(seen) - len(missing); more > 0 {
		missing = append(missing, fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("missing shard %s: there is only %s", strings.Join(missing, ", "), names(parts))
}

func everyCellOnce(parts []part) error {
	seen := map[spec.Key]int{}
	for i, p := range parts {
		for _, c := range p.Cells {
			if at, ok := seen[c.identity()]; ok {
				return fmt.Errorf("the cell %s comes twice, in %s and in %s", c.Name(), parts[at], p)
			}
			seen[c.identity()] = i
		}
	}
	return nil
}

func allCells(parts []part) error {
	total, filtered := 0, false
	for _, p := range parts {
		total += planned(p.Cells)
		filtered = filtered || p.Filtered
		isWholeRun := p.Plan != (spec.Part{}) && !p.Plan.Sharded() && !p.Filtered
		if isWholeRun && planned(p.Cells) != p.Plan.Cells {
			return fmt.Errorf("%s holds %s, but its plan has %d", p, plural(len(p.Cells), "cell"), p.Plan.Cells)
		}
	}
	if plan := parts[0].Plan; plan.Sharded() && !filtered && total != plan.Cells {
		return fmt.Errorf("%s hold %s, but their plan has %d", names(parts), plural(total, "cell"), plan.Cells)
	}
	return nil
}

func names(parts []part) string { return strings.Join(lists.Map(parts, part.String), ", ") }
