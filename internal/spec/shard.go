package spec

import (
	"maps"
	"slices"
	"strconv"
	"strings"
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

// of deals out the plan's versions in turn, so that no two shards need the same node image.
// Those on which no cell applies come last, since a shard of those alone would test nothing.
// A shard is empty where there are fewer versions than shards.
func (s shard) of(cells []Cell) []Cell {
	applies := map[int]bool{}
	for _, c := range cells {
		applies[c.Kubernetes.Minor] = applies[c.Kubernetes.Minor] || c.NotApplicable == ""
	}
	var minors, idle []int
	for _, minor := range slices.Sorted(maps.Keys(applies)) {
		if applies[minor] {
			minors = append(minors, minor)
		} else {
			idle = append(idle, minor)
		}
	}
	minors = append(minors, idle...)
	return slices.DeleteFunc(cells, func(c Cell) bool { return slices.Index(minors, c.Kubernetes.Minor)%s.count != s.index-1 })
}
