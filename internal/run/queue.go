package run

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/internal/versions"
)

// A queue hands out chains so that each worker stays with one kind of cluster for as long as there is work for it.
type queue struct {
	mu      sync.Mutex
	waiting []chain
	// working counts the workers on each kind of cluster.
	working map[string]int
}

// newQueue holds the chains. A seed other than 0 shuffles them, and so changes which follows which on a cluster.
func newQueue(chains []chain, seed uint64) *queue {
	if seed != 0 {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(chains), func(a, b int) { chains[a], chains[b] = chains[b], chains[a] })
	} else {
		chains = inOrder(chains)
	}
	return &queue{waiting: chains, working: map[string]int{}}
}

// inOrder puts first one chain of each family, because what that learns may settle the others.
// The chains that cost their cluster go last, when no other needs it.
func inOrder(chains []chain) []chain {
	var first, later, last []chain
	seen := map[int]bool{}
	for _, c := range chains {
		switch family := c[0].family; {
		case c.harms():
			last = append(last, c)
		case seen[family]:
			later = append(later, c)
		default:
			first, seen[family] = append(first, c), family != 0
		}
	}
	return slices.Concat(first, later, last)
}

// clusterKind is equal for the chains that can use the same cluster.
func (c chain) clusterKind() string {
	return c[0].cell.Kubernetes.String() + " " + c[0].cell.Shape.Key()
}

// releases lists the versions that cells wait for, each once.
func (q *queue) releases() (list []versions.Release) {
	for _, c := range q.waiting {
		if release := c[0].cell.Kubernetes; !slices.Contains(list, release) {
			list = append(list, release)
		}
	}
	return list
}

// next picks a chain for a worker that has finished last, which is nil at first. It returns nil when none is left.
func (q *queue) next(last chain) chain {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := -1
	if last != nil {
		kind := last.clusterKind()
		q.working[kind]--
		at = slices.IndexFunc(q.waiting, func(c chain) bool { return c.clusterKind() == kind })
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

// neediest returns the index in waiting of a chain whose kind of cluster has the most waiting chains for each worker.
func (q *queue) neediest() int {
	left, kinds := map[string]float64{}, make([]string, len(q.waiting))
	for i, c := range q.waiting {
		kinds[i] = c.clusterKind()
		left[kinds[i]] += 1 / (float64(q.working[kinds[i]]) + 0.5)
	}
	return slices.Index(kinds, slices.MaxFunc(kinds, func(a, b string) int { return cmp.Compare(left[a], left[b]) }))
}

// claim takes the waiting cells of a family that settles picks.
func (q *queue) claim(family int, settles func(link) bool) (claimed chain) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i, c := range q.waiting {
		if c[0].family == family {
			var taken chain
			taken, q.waiting[i] = c.split(settles)
			claimed = append(claimed, taken...)
		}
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(c chain) bool { return len(c) == 0 })
	return claimed
}

// claimChain takes a waiting chain of a family whose first cell fits, if there is one.
func (q *queue) claimChain(family int, fits func(link) bool) (claimed chain) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if at := slices.IndexFunc(q.waiting, func(c chain) bool { return c[0].family == family && fits(c[0]) }); at >= 0 {
		claimed = q.waiting[at]
		q.waiting = slices.Delete(q.waiting, at, at+1)
	}
	return claimed
}

// putBack gives the cells that a chain has not reached the next turn.
func (q *queue) putBack(chains ...chain) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.Insert(q.waiting, 0, chains...)
}

// split keeps the order in both parts.
func (c chain) split(picks func(link) bool) (picked, others chain) {
	for _, l := range c {
		if picks(l) {
			picked = append(picked, l)
		} else {
			others = append(others, l)
		}
	}
	return picked, others
}
