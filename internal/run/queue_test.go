package run

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

func TestWorkersKeepTheirClusters(t *testing.T) {
	var cells []spec.Cell
	for _, minor := range []int{23, 34, 23, 34, 34, 34} {
		cells = append(cells, spec.Cell{Kubernetes: versions.Release{Minor: minor}})
	}
	var all []int
	for i := range cells {
		all = append(all, i)
	}
	q := newQueue(cells, all, 0)
	last, got := []int{-1, -1}, make([][]int, 2)
	for range 3 {
		for worker := range last {
			last[worker], _ = q.next(last[worker])
			got[worker] = append(got[worker], last[worker])
		}
	}
	// The second worker starts on the other version, and helps out once that is done.
	if !slices.Equal(got[0], []int{1, 3, 4}) || !slices.Equal(got[1], []int{0, 2, 5}) {
		t.Errorf("the workers took %v", got)
	}
	if i, ok := q.next(last[0]); ok {
		t.Errorf("cell %d was handed out twice", i)
	}
}

func TestASeedShufflesTheCells(t *testing.T) {
	order := func(seed uint64) (got []int) {
		q := newQueue(make([]spec.Cell, 8), []int{0, 1, 2, 3, 4, 5, 6, 7}, seed)
		for i, ok := q.next(-1); ok; i, ok = q.next(i) {
			got = append(got, i)
		}
		return got
	}
	planned, one, two := order(0), order(1), order(2)
	if !slices.IsSorted(planned) || slices.Equal(one, planned) || slices.Equal(one, two) || !slices.Equal(one, order(1)) {
		t.Errorf("no seed gives %v, seed 1 %v and then %v, seed 2 %v", planned, one, order(1), two)
	}
	if !slices.Equal(slices.Sorted(slices.Values(one)), planned) {
		t.Errorf("%v does not hold each cell once", one)
	}
}
