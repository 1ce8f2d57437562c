package run

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// A queue hands out cells so that each worker stays with one kind of cluster for as long as there is work for it.
type queue struct {
	mu      sync.Mutex
	cells   []spec.Cell
	keys    []string
	waiting []int
	// working counts the workers on each kind of cluster.
	working map[string]int
}

// newQueue holds the cells with these indexes. A seed other than 0 shuffles them, and so changes which follows which on a cluster.
func newQueue(cells []spec.Cell, waiting []int, seed uint64) *queue {
	if seed != 0 {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(waiting), func(a, b int) { waiting[a], waiting[b] = waiting[b], waiting[a] })
	}
	q := &queue{cells: cells, waiting: waiting, working: map[string]int{}}
	for _, cell := range cells {
		q.keys = append(q.keys, cell.Kubernetes.String()+" "+cell.Shape.Key())
	}
	return q
}

// releases lists the versions that cells wait for, each once.
func (q *queue) releases() (list []versions.Release) {
	for _, i := range q.waiting {
		if release := q.cells[i].Kubernetes; !slices.Contains(list, release) {
			list = append(list, release)
		}
	}
	return list
}

// next picks a cell for a worker that has finished cell last, or -1 for none.
func (q *queue) next(last int) (int, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := -1
	if last >= 0 {
		q.working[q.keys[last]]--
		at = slices.IndexFunc(q.waiting, func(i int) bool { return q.keys[i] == q.keys[last] })
	}
	if len(q.waiting) == 0 {
		return 0, false
	}
	if at < 0 {
		at = q.neediest()
	}
	cell := q.waiting[at]
	q.waiting = slices.Delete(q.waiting, at, at+1)
	q.working[q.keys[cell]]++
	return cell, true
}

// neediest returns the index in waiting of a cell whose kind of cluster has the most waiting cells for each worker.
func (q *queue) neediest() int {
	left := map[string]float64{}
	for _, i := range q.waiting {
		left[q.keys[i]] += 1 / (float64(q.working[q.keys[i]]) + 0.5)
	}
	return slices.Index(q.waiting, slices.MaxFunc(q.waiting, func(a, b int) int { return cmp.Compare(left[q.keys[a]], left[q.keys[b]]) }))
}
