// Package replay records what a scenario's loops saw on a real cluster, and plays it back to them.
//
// A recording is a txtar archive. steps.yaml has the scenario's steps, and timeline has one line for each event:
//
//	act | expect           a step begins
//	frame TIME             the loop reads the evidence
//	add|replace|remove PATH [VALUE]    how that differs from the frame before, as in a JSON Patch
//	cut                    the loop stopped the action
//	incapable CAPABILITY   the cluster could not take the step
//	end                    the steps are over
package replay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	yaml "go.yaml.in/yaml/v3"
	diff "gomodules.xyz/jsonpatch/v2"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
)

// longestValue is the size from which a list or a mapping is written one element to a line.
const longestValue = 240

// A Recorder is a scenario.Source that notes all that passes through it.
type Recorder struct {
	scenario.Source

	mu       sync.Mutex
	last     []byte
	timeline bytes.Buffer
	err      error
}

// Record wraps a source.
func Record(source scenario.Source) *Recorder { return &Recorder{Source: source, last: []byte("{}")} }

// Act implements scenario.Source.
func (r *Recorder) Act(ctx context.Context, op scenario.Op) error {
	r.note("act")
	err := r.Source.Act(ctx, op)
	if incapable, ok := errors.AsType[*spec.IncapableError](err); ok {
		r.note("incapable " + string(incapable.Lacks))
	} else if ctx.Err() != nil {
		r.note("cut")
	}
	return err
}

// Expect implements scenario.Source.
func (r *Recorder) Expect(ctx context.Context, step spec.Expect) (scenario.Probes, error) {
	r.note("expect")
	return r.Source.Expect(ctx, step)
}

// Omissions implements scenario.Source.
func (r *Recorder) Omissions(ctx context.Context) []evidence.Omission {
	r.note("end")
	return r.Evidence(ctx, false).Omissions
}

// Evidence implements scenario.Source.
func (r *Recorder) Evidence(ctx context.Context, logs bool) *evidence.Evidence {
	e := r.Source.Evidence(ctx, logs)
	timeless := *e
	timeless.Now = time.Time{}
	r.mu.Lock()
	defer r.mu.Unlock()
	now, err := json.Marshal(timeless)
	changes, undiffed := diff.CreatePatch(r.last, now)
	r.last = now
	r.err = cmp.Or(r.err, err, undiffed)
	fmt.Fprintln(&r.timeline, "frame", e.Now.UTC().Format(time.RFC3339Nano))
	for _, change := range changes {
		r.write(change)
	}
	return e
}

func (r *Recorder) note(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintln(&r.timeline, line)
}

var inPointer = strings.NewReplacer("~", "~0", "/", "~1")

// spaceInPath stands for a space, which would end the path. No JSON Pointer has it.
const spaceInPath = "~_"

func (r *Recorder) write(change diff.Operation) {
	change.Path = strings.ReplaceAll(change.Path, " ", spaceInPath)
	if change.Operation == "remove" {
		fmt.Fprintln(&r.timeline, change.Operation, change.Path)
		return
	}
	text, _ := json.Marshal(change.Value) // it was decoded from JSON
	list, isList := change.Value.([]any)
	fields, isMapping := change.Value.(map[string]any)
	switch long := len(text) > longestValue; {
	case long && isList:
		fmt.Fprintln(&r.timeline, change.Operation, change.Path, "[]")
		for i, element := range list {
			r.write(diff.NewOperation("add", fmt.Sprint(change.Path, "/", i), element))
		}
	case long && isMapping:
		fmt.Fprintln(&r.timeline, change.Operation, change.Path, "{}")
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			r.write(diff.NewOperation("add", change.Path+"/"+inPointer.Replace(key), fields[key]))
		}
	default:
		fmt.Fprintln(&r.timeline, change.Operation, change.Path, string(text))
	}
}

// Archive returns the recording of these steps. redact removes the secrets from the JSON values in a text.
func (r *Recorder) Archive(steps []spec.Step, redact func([]byte) []byte) ([]byte, error) {
	// The loops look only at what kind each step is. What it holds shows in the evidence.
	outline := slices.Clone(steps)
	for i, step := range outline {
		switch {
		case step.Expect != nil:
			outline[i].Expect = &spec.Expect{Checks: step.Expect.Checks}
		case step.Apply != nil:
			outline[i].Apply = &spec.Manifest{}
		case step.Run != nil:
			outline[i].Run = &spec.Command{Args: step.Run.Args[:1]}
		case step.Upgrade != nil:
			outline[i].Upgrade = &spec.Upgrade{Release: step.Upgrade.Release, Again: step.Upgrade.Again}
		}
	}
	text, err := yaml.Marshal(outline)
	files := []txtar.File{{Name: "steps.yaml", Data: text}, {Name: "timeline", Data: redact(r.timeline.Bytes())}}
	return txtar.Format(&txtar.Archive{Files: files}), cmp.Or(err, r.err)
}
