package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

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

func names(parts []part) string {
	all := lists.Map(parts, part.String)
	return strings.Join(all, ", ")
}
