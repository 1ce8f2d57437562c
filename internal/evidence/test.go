package evidence

import "time"

// A TestKind says which of the project's own tests was run.
type TestKind string

// The kinds of test.
const (
	HelmTest TestKind = "helm-test"
	// SmokeCommand is the command of the add-on's smoke, and StepCommand that of a run step.
	SmokeCommand TestKind = "smoke-command"
	StepCommand  TestKind = "step-command"
	// GoCheck is the check that a Go suite has given to package e2e.
	GoCheck TestKind = "go-check"
)

// A Test is one run of `helm test`, or of a command of the user's.
type Test struct {
	Kind  TestKind  `json:"kind"`
	Start time.Time `json:"start"`
	// Error is empty for a success. TimedOut is set where the test was stopped after Timeout.
	Error    string        `json:"error,omitempty"`
	TimedOut bool          `json:"timedOut,omitempty"`
	Timeout  time.Duration `json:"timeout"`

	// Program is a command's first word, Output has its last lines, and Log names the file that has the rest.
	Program string   `json:"program,omitempty"`
	Output  []string `json:"output,omitempty"`
	Log     string   `json:"log,omitempty"`

	// Command is the whole command line, and Repeats counts its earlier runs in the cell.
	Command string `json:"command,omitempty"`
	Repeats int    `json:"repeats,omitempty"`

	// Hooks are the tests that Helm was to run, and EndedOn the object at which it stopped, if that is known.
	Hooks   []Ref `json:"hooks,omitempty"`
	EndedOn Ref   `json:"endedOn,omitzero"`
}
