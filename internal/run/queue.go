package run

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// A job is a cell that waits for a worker.
type job struct {
	// index is the cell's place in the plan.
	index int
	cell  spec.Cell
	// program is the first of the cell's.
	program scenario.Program
	// family is nil for a job that shares nothing. dependents are the members that wait for this job's opening.
	family     *family
	dependents []*job
}

// clusterKind is equal for the jobs that can use the same cluster.
func (j *job) clusterKind() string { return j.cell.Kubernetes.String() + " " + j.cell.Shape.Key() }

// turn puts the leads first, and last the jobs that cost their cluster, when no other needs it.
func (j *job) turn() int {
	switch {
	case j.dirtiesCluster():
		return 2
	case j.family != nil && j != j.family.lead:
		return 1
	}
	return 0
}

// A queue hands out jobs so that each worker stays with one kind of cluster for as long as there is work for it.
type queue struct {
	mu      sync.Mutex
	waiting []*job
	// working counts the workers on each kind of cluster.
	working map[string]int
}

// newQueue holds the jobs. A seed other than 0 shuffles them, and so changes which follows which on a cluster.
func newQueue(jobs []*job, seed uint64) *queue {
	if seed != 0 {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(jobs), func(a, b int) { jobs[a], jobs[b] = jobs[b], jobs[a] })
	} else {
		slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(a.turn(), b.turn()) })
	}
	return &queue{waiting: jobs, working: map[string]int{}}
}

// releases lists the versions that cells wait for, each once.
func (q *queue) releases() []versions.Kubernetes {
	return lists.Unique(lists.Map(q.waiting, func(j *job) versions.Kubernetes { return j.cell.Kubernetes }))
}

// next picks a job for a worker that has finished last, which is nil at first. It returns nil when none is left.
func (q *queue) next(last *job) *job {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := -1
	if last != nil {
		kind := last.clusterKind()
		q.working[kind]--
		at = slices.IndexFunc(q.waiting, func(j *job) bool { return j.clusterKind() == kind })
	}
	if len(q.waiting) == 0 {
		return nil
	}
	if at < 0 {
		at = q.neediest()
	}
	picked := q.waiting[at]
	q.waiting = slices.Delete(q.waiting, at, at+1)
	q.working[picked.clusterKind()]++
	return picked
}

// neediest returns the index in waiting of a job whose kind of cluster has the most waiting jobs for each worker.
func (q *queue) neediest() int {
	left, kinds := map[string]float64{}, make([]string, len(q.waiting))
	for i, j := range q.waiting {
		kinds[i] = j.clusterKind()
		left[kinds[i]] += 1 / (float64(q.working[kinds[i]]) + 0.5)
	}
	return slices.Index(kinds, slices.MaxFunc(kinds, func(a, b string) int { return cmp.Compare(left[a], left[b]) }))
}

// claim takes the jobs that settled picks, from a job's dependents and from the waiting members of its family.
func (q *queue) claim(j *job, settled func(*job) bool) (claimed []*job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	take := func(other *job) bool {
		taken := other.family == j.family && len(other.dependents) == 0 && settled(other)
		if taken {
			claimed = append(claimed, other)
		}
		return taken
	}
	j.dependents = slices.DeleteFunc(j.dependents, take)
	q.waiting = slices.DeleteFunc(q.waiting, take)
	return claimed
}
