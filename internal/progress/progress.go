// Package progress shows what running cells are doing, and each result as it comes.
package progress

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// reminder is how long a running cell may go without a line, where lines are not live.
const reminder = 25 * time.Second

// Options say where a Printer writes.
type Options struct {
	// Steps gets live lines if it is a terminal, and plain lines if not.
	Steps io.Writer
	// Results gets each finished cell.
	Results io.Writer
	// Total is the number of cells.
	Total int
	// Brief leaves the details of a cell that did not pass to the caller.
	Brief bool
	// Plain turns off the live lines, for a terminal that a log writes to as well.
	Plain bool
}

// A Printer is an observer of a run. Its methods may be called from many goroutines.
type Printer struct {
	stop, stopped chan struct{}
	brief         bool

	mu       sync.Mutex
	screen   screen
	running  map[int]*step
	printed  report.Printed
	finished int
	total    int
	paused   bool
}

// A step is what one cell is doing.
type step struct {
	cell, what       string
	began, mentioned time.Time
}

// New starts a Printer, which must be closed.
func New(o Options) *Printer { return start(o, newScreen(o.Steps, o.Results)) }

func start(o Options, s screen) *Printer {
	if o.Plain {
		s.size = nil
	}
	p := &Printer{
		stop: make(chan struct{}), stopped: make(chan struct{}),
		brief: o.Brief, screen: s, running: map[int]*step{}, printed: report.Printed{}, total: o.Total,
	}
	go func() {
		defer close(p.stopped)
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for {
			select {
			case <-p.stop:
				return
			case <-ticker.C:
				p.update(p.remind)
			}
		}
	}()
	return p
}

// Step records that a cell has begun something new.
func (p *Printer) Step(index int, cell spec.Cell, what string) {
	name := report.PlannedName(cell)
	what = report.Plain(what)
	p.update(func() {
		if s := p.running[index]; s != nil && s.what == what {
			return
		}
		p.running[index] = &step{cell: name, what: what, began: time.Now(), mentioned: time.Now()}
		if !p.screen.live() {
			p.screen.note(name + ": " + what)
		}
	})
}

// Done prints a cell's result. A finding that an earlier cell had takes one line.
func (p *Printer) Done(index int, result report.Cell) {
	p.update(func() {
		text := result.Headline() + "\n"
		if !p.brief || result.Verdict.OK() {
			text = p.printed.Text(result)
		}
		delete(p.running, index)
		p.finished++
		p.screen.result(result.Verdict, text)
	})
}

// Pause takes the live lines away, or brings them back, so that others can write to the terminal.
func (p *Printer) Pause(paused bool) { p.update(func() { p.paused = paused }) }

// Close takes the live lines away, and returns the first error in writing.
func (p *Printer) Close() error {
	close(p.stop)
	<-p.stopped
	p.Pause(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.screen.err
}

// update makes a change with the live lines out of the way.
func (p *Printer) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.screen.erase()
	change()
	if !p.screen.live() || p.paused || len(p.running) == 0 {
		return
	}
	total := max(p.total, p.finished+len(p.running)) // `explore` adds cells as it goes
	lines := []string{fmt.Sprintf("%d of %d done, %d running", p.finished, total, len(p.running))}
	for _, s := range p.steps() {
		lines = append(lines, fmt.Sprintf("%6s  %s: %s", s.age(), s.cell, s.what))
	}
	p.screen.draw(lines)
}

func (p *Printer) remind() {
	for _, s := range p.steps() {
		if !p.screen.live() && time.Since(s.mentioned) >= reminder {
			s.mentioned = time.Now()
			p.screen.note(fmt.Sprintf("%s: %s (%s so far)", s.cell, s.what, s.age()))
		}
	}
}

func (p *Printer) steps() []*step {
	return lists.Map(slices.Sorted(maps.Keys(p.running)), func(index int) *step { return p.running[index] })
}

func (s *step) age() time.Duration { return time.Since(s.began).Truncate(time.Second) }
