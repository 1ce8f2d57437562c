package replay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/rogpeppe/go-internal/txtar"
	yaml "go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
)

// A phase is what was recorded of one action or one expect step, or after the last.
type phase struct {
	kind      string
	frames    []*evidence.Evidence
	cut       bool
	incapable spec.Capability
}

// parse decodes a recording strictly, so that one from before a change to the evidence is not misread.
func parse(archive *txtar.Archive) (steps []spec.Step, phases []*phase, err error) {
	if len(archive.Files) != 2 {
		return nil, nil, errors.New("a recording has two files")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(archive.Files[0].Data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&steps); err != nil {
		return nil, nil, err
	}
	frames := frameReader{document: []byte("{}")}
	current := &phase{}
	for line := range strings.Lines(string(archive.Files[1].Data)) {
		word, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if word == "add" || word == "replace" || word == "remove" {
			frames.change(word, rest)
			continue
		}
		if err := frames.flush(); err != nil {
			return nil, nil, err
		}
		switch word {
		case "act", "expect", "end":
			current = &phase{kind: word}
			phases = append(phases, current)
		case "cut":
			current.cut = true
		case "incapable":
			current.incapable = spec.Capability(rest)
		case "frame":
			frames.open = &evidence.Evidence{}
			current.frames = append(current.frames, frames.open)
			if frames.now, err = time.Parse(time.RFC3339Nano, rest); err != nil {
				return nil, nil, err
			}
		default:
			return nil, nil, fmt.Errorf("unknown line %q", line)
		}
	}
	return steps, phases, frames.flush()
}

// A frameReader applies the changes of one frame after another.
type frameReader struct {
	document []byte
	open     *evidence.Evidence
	now      time.Time
	changes  []string
}

func (r *frameReader) change(op, rest string) {
	path, value, _ := strings.Cut(rest, " ")
	path = strings.ReplaceAll(path, spaceInPath, " ")
	r.changes = append(r.changes, fmt.Sprintf(`{"op": %q, "path": %q, "value": %s}`, op, path, cmp.Or(value, "null")))
}

func (r *frameReader) flush() error {
	if r.open == nil {
		return nil
	}
	if len(r.changes) > 0 {
		patch, err := jsonpatch.DecodePatch([]byte("[" + strings.Join(r.changes, ",") + "]"))
		if err != nil {
			return err
		}
		if r.document, err = patch.Apply(r.document); err != nil {
			return err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(r.document))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(r.open)
	r.open.Now, r.open, r.changes = r.now, nil, nil
	return err
}

// A player is a scenario.Source that hands out recorded frames in their order.
// A loop that asks for more gets the last one again, as time goes on.
type player struct {
	mu     sync.Mutex
	phases []*phase
	frames []*evidence.Evidence
	last   *evidence.Evidence
	lastAt time.Time
	// log says how each step ended, compared with the recording.
	log []string
}

func (p *player) begin(kind string) (*phase, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.frames) > 0 {
		p.log = append(p.log, fmt.Sprintf("a step ended %d frames before it did on the cluster", len(p.frames)))
	}
	if len(p.phases) == 0 || p.phases[0].kind != kind {
		return nil, fmt.Errorf("the recording has no further %s", kind)
	}
	next := p.phases[0]
	p.phases, p.frames = p.phases[1:], next.frames
	return next, nil
}

func (p *player) Act(ctx context.Context, _ scenario.Op) error {
	next, err := p.begin("act")
	if err != nil {
		return err
	}
	if next.incapable != "" {
		return &spec.IncapableError{Lacks: next.incapable}
	}
	// The loop reads one frame a second.
	select {
	case <-ctx.Done():
	case <-time.After(time.Duration(len(next.frames))*time.Second + time.Second/2):
	}
	if cut := ctx.Err() != nil; cut != next.cut {
		return fmt.Errorf("cut is %t, and was %t on the cluster", cut, next.cut)
	} else if cut {
		p.log = append(p.log, "the operation was cut short")
	}
	return nil
}

func (p *player) Expect(context.Context, spec.Expect) (scenario.Probes, error) {
	_, err := p.begin("expect")
	return p, err
}

func (p *player) Evidence(context.Context, bool) *evidence.Evidence {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.frames) > 0 {
		p.last, p.lastAt, p.frames = p.frames[0], time.Now(), p.frames[1:]
		return p.last
	}
	const overrun = "a step went on for longer than it did on the cluster"
	if !slices.Contains(p.log, overrun) {
		p.log = append(p.log, overrun)
	}
	later := *p.last
	later.Now = later.Now.Add(time.Since(p.lastAt))
	return &later
}

func (p *player) Omissions(ctx context.Context) []evidence.Omission {
	if _, err := p.begin("end"); err != nil {
		p.log = append(p.log, "the steps ended before they did on the cluster")
		return nil
	}
	return p.Evidence(ctx, false).Omissions
}

func (*player) Require(context.Context, scenario.Op) error { return nil }
func (*player) Changed() <-chan struct{}                   { return nil }
func (*player) Err() error                                 { return nil }
func (*player) Ping(context.Context) error                 { return nil }
func (*player) Probe(context.Context, bool) error          { return nil }
func (*player) Close(context.Context)                      {}
