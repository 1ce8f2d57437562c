package cluster

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// A Gauge is a Driver that measures its host from the call of Capacity until Close.
type Gauge interface {
	// Load returns the latest reading. It reports false if there is none.
	Load() (Load, bool)
	Close() error
}

// A Load is how busy a host is.
type Load struct {
	// Pressure is the share of the last seconds in which work waited for a core, from 0 to 1.
	Pressure float64
	// FreeMemory is in bytes.
	FreeMemory int64
}

const (
	// A boot can wait for a core at no risk, so boots may go on until the cores are about full.
	bootPressure = 0.7
	// Above this, no further cell starts, so that those which run have their probes answered in time.
	cellPressure = 0.9
	// A cell mostly waits, so this many run however busy the host is.
	leastCells = 2

	// A new cluster takes this many bytes, and as many are left for its add-on.
	clusterMemory = 1 << 30
	// bootSpacing lets a reading show the last boot before the next begins.
	bootSpacing = time.Second
)

// An admission decides when the host has room for another cell.
type admission struct {
	// gauge is nil where the number of workers is the only limit.
	gauge Gauge
	// least is how many cells run whatever the pressure, and mostBoots how many clusters may boot at once.
	least, mostBoots int
	// asked is set where the user has chosen least, and so answers for the memory too.
	asked bool

	mu sync.Mutex
	// cells counts the clusters that are lent or on their way to a cell, and boots those in the costly part of a boot.
	cells, boots int
	lastBoot     time.Time
}

// String is for the debug log.
func (a *admission) String() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	var load Load
	if a.gauge != nil {
		load, _ = a.gauge.Load()
	}
	return fmt.Sprintf("%d cells, %d boots, pressure %.2f, %d MiB free", a.cells, a.boots, load.Pressure, load.FreeMemory>>20)
}

// hasRoom is called with the lock held.
func (a *admission) hasRoom(boot bool) bool {
	if boot && a.boots >= a.mostBoots {
		return false
	}
	if a.gauge == nil || a.cells == 0 {
		return true
	}
	// Boots that are under way have yet to take their memory.
	memory, pressure := int64(a.boots+1)*clusterMemory, cellPressure
	if boot {
		memory += clusterMemory
		pressure = bootPressure
	}
	load, known := a.gauge.Load()
	switch {
	case known && load.FreeMemory < memory && !a.asked:
		return false
	case a.cells < a.least && (!boot || a.boots == 0):
		return true
	}
	return known && load.Pressure < pressure && (!boot || time.Since(a.lastBoot) >= bootSpacing)
}

// try takes the room for a cell, and for its boot if it needs one.
func (a *admission) try(boot bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.hasRoom(boot) {
		return false
	}
	a.cells++
	if boot {
		a.boots++
		a.lastBoot = time.Now()
	}
	return true
}

// admitPoll is how often a waiting cell looks for room.
const admitPoll = 100 * time.Millisecond

// admitCell waits for the room to start a cell on a cluster that is there.
func (a *admission) admitCell(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, admitPoll, true, func(context.Context) (bool, error) { return a.try(false), nil })
}

func (a *admission) endBoot() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.boots--
}

func (a *admission) endCell() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cells--
}

// MemoryLimitScript is a shell script that prints, in bytes, the lowest memory limit of its cgroup and of those above it.
// Where there is none, it prints a huge number.
const MemoryLimitScript = `{
  own=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
  cat /sys/fs/cgroup/memory/memory.stat "/sys/fs/cgroup/memory$own/memory.stat" | sed -n 's/^hierarchical_memory_limit //p'
  group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
  while [ "$group" != /sys/fs ]; do cat "$group/memory.max"; group=${group%/*}; done
  echo 9223372036854775807
} 2>/dev/null | grep -x '[0-9][0-9]*' | sort -n | head -n 1`
