package spec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A shard is one of count parts of a plan. Its index starts at 1.
type shard struct{ index, count int }

func parseShard(text string) (shard, error) {
	if text == "" {
		return shard{1, 1}, nil
	}
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return shard{}, position{origin: "--shard"}.errorf("%q is not I/N with I from 1 to N, such as 1/3", text)
	}
	return shard{index, count}, nil
}

// of returns the cells of this shard.
func (s shard) of(cells []Cell) (own []Cell) {
	if s.count == 1 {
		return cells
	}
	for i, owner := range deal(cells, s.count) {
		if owner == s.index-1 {
			own = append(own, cells[i])
		}
	}
	return own
}

// Shards returns what each of count shards has of a plan's cells.
func Shards(cells []Cell, count int) [][]Cell {
	shards := make([][]Cell, count)
	for i, owner := range deal(cells, count) {
		shards[owner] = append(shards[owner], cells[i])
	}
	return shards
}

// deal returns each cell's shard, from 0. The shards take about the same time, and each needs few node images.
// One is empty only where fewer cells apply than there are shards.
func deal(cells []Cell, count int) []int {
	costs := costsOf(cells)
	order := make([]int, len(cells))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cells[a].Kubernetes.Minor - cells[b].Kubernetes.Minor })
	queue := slices.DeleteFunc(slices.Clone(order), func(i int) bool { return costs[i] == 0 })
	owners, even := byVersion(cells, costs, queue, count)
	if !even {
		owners = byCost(costs, slices.Clone(queue), count)
	}
	// An install costs nothing beside the cell that it is shared with, so it follows that one, unless its shard would be empty.
	sizes := map[int]int{}
	for _, i := range queue {
		sizes[owners[i]]++
	}
	hosts := hostsOf(cells)
	for _, i := range queue {
		if host, shares := hosts[i]; shares && sizes[owners[i]] > 1 {
			sizes[owners[i]]--
			sizes[owners[host]]++
			owners[i] = owners[host]
		}
	}
	// A cell that does not apply goes with the one before it, since a shard of those alone would test nothing.
	for at, i := range order {
		if costs[i] == 0 && at > 0 {
			owners[i] = owners[order[at-1]]
		}
	}
	return owners
}

// byVersion deals out whole versions in turn, and reports whether the shards then differ by at most a tenth.
func byVersion(cells []Cell, costs []time.Duration, queue []int, count int) (owners []int, even bool) {
	owners = make([]int, len(cells))
	var loads []time.Duration
	turn := -1
	for at, i := range queue {
		if at == 0 || cells[i].Kubernetes.Minor != cells[queue[at-1]].Kubernetes.Minor {
			turn = (turn + 1) % count
		}
		if turn == len(loads) {
			loads = append(loads, 0)
		}
		owners[i] = turn
		loads[turn] += costs[i]
	}
	return owners, len(loads) == count && slices.Max(loads)*10 <= slices.Min(loads)*11
}

// byCost cuts the queue into pieces of equal cost. To fill a piece it looks a little ahead, for a cell that fits.
func byCost(costs []time.Duration, queue []int, count int) []int {
	const lookAhead = 64
	owners := make([]int, len(costs))
	var left time.Duration
	for _, i := range queue {
		left += costs[i]
	}
	for owner := 0; len(queue) > 0; owner++ {
		later := count - owner - 1
		room := left / time.Duration(later+1)
		for first := true; first || len(queue) > later; first = false {
			at := 0
			if !first && costs[queue[0]] > room {
				next := queue[:min(len(queue), lookAhead)]
				best := slices.MinFunc(next, func(a, b int) int { return cmp.Compare((room - costs[a]).Abs(), (room - costs[b]).Abs()) })
				if costs[best] > 2*room {
					break
				}
				at = slices.Index(next, best)
			}
			i := queue[at]
			copy(queue[1:], queue[:at])
			queue = queue[1:]
			owners[i] = owner
			room -= costs[i]
			left -= costs[i]
		}
	}
	return owners
}
