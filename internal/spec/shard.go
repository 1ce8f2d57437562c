package spec

import (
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
// A shard is empty where there are fewer versions than shards.
func (s shard) of(cells []Cell) []Cell {
	var minors []int
	for _, c := range cells {
		minors = append(minors, c.Kubernetes.Minor)
	}
	minors = slices.Compact(slices.Sorted(slices.Values(minors)))
	return slices.DeleteFunc(cells, func(c Cell) bool { return slices.Index(minors, c.Kubernetes.Minor)%s.count != s.index-1 })
}
