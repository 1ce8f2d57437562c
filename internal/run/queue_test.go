package run

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// jobsOn makes a job for each minor version.
func jobsOn(minors ...int) (jobs []*job) {
	for i, minor := range minors {
		jobs = append(jobs, &job{index: i, cell: spec.Cell{Kubernetes: versions.Kubernetes{Minor: minor}}})
	}
	return jobs
}

func TestWorkersKeepTheirClusters(t *testing.T) {
	q := newQueue(jobsOn(23, 34, 23, 34, 34, 34), 0)
	last, got := make([]*job, 2), make([][]int, 2)
	for range 3 {
		for worker := range last {
			last[worker] = q.next(last[worker])
			got[worker] = append(got[worker], last[worker].index)
		}
	}
	// The second worker starts on the other version, and helps out once that is done.
	if !slices.Equal(got[0], []int{1, 3, 4}) || !slices.Equal(got[1], []int{0, 2, 5}) {
		t.Errorf("the workers took %v", got)
	}
	if c := q.next(last[0]); c != nil {
		t.Errorf("cell %d was handed out twice", c.index)
	}
}

func TestASeedShufflesTheCells(t *testing.T) {
	order := func(seed uint64) (got []int) {
		q := newQueue(jobsOn(make([]int, 8)...), seed)
		for c := q.next(nil); c != nil; c = q.next(c) {
			got = append(got, c.index)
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
