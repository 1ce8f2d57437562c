package run

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Flag is all that the command line, the Go API, the reference and the `again` line know of one option.
type Flag struct {
	Name, Short string
	// Go names its field in e2e.Options, and Env the variable that has its default. Either may be empty.
	Go, Env string
	// In lists the commands that take it.
	In string
	// Field returns a pointer to the option, whose type is that of the flag. Its zero value is the default.
	Field func(*Options) any
	// Usage has the name of the value in back quotes.
	Usage string
	// Commas is set for a list whose items may be joined by commas.
	Commas bool
	// LastWins lets a caller give the flag again, to override a wrapper script. It is for flags that do not select what is tested.
	LastWins bool
	// NotAgain keeps the flag out of the command that repeats a cell.
	NotAgain bool
	// OfProvider is set where only the providers that list the flag honour it.
	OfProvider bool
	// Idle, if set, says where else the flag has no effect.
	Idle func(Use) string
}

// A Use is a command with its options and its cells.
type Use struct {
	Options
	Command string
	Cells   []spec.Cell
}

// Value returns the flag's field of o, which can be set.
func (f Flag) Value(o *Options) reflect.Value { return reflect.ValueOf(f.Field(o)).Elem() }

// TakenBy reports whether a command has the flag.
func (f Flag) TakenBy(command string) bool { return slices.Contains(strings.Fields(f.In), command) }

// NoEffect completes "--name has no effect". It is empty where the flag has one.
func (f Flag) NoEffect(u Use) string {
	if why := u.withProvider(f.OfProvider && !u.provider().Takes(f.Name)); why != "" || f.Idle == nil {
		return why
	}
	return f.Idle(u)
}

func (u Use) withProvider(idle bool) string { return when(idle, "with --provider "+u.provider().Name) }

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

// arguments spells the flag as it is set in o.
func (f Flag) arguments(o *Options) (args []string) {
	name := "--" + f.Name
	if f.Short != "" {
		name = "-" + f.Short
	}
	switch value := f.Value(o); {
	case value.IsZero():
	case value.Kind() == reflect.Bool:
		args = append(args, name)
	case value.Kind() == reflect.Slice:
		for _, item := range value.Seq2() {
			args = append(args, name, item.String())
		}
	default:
		args = append(args, name, fmt.Sprint(value))
	}
	return args
}

// again is the command that repeats the cell with all its inputs, and keeps its cluster.
func (r *cellRun) again() string {
	o := r.options
	o.Selection = o.Selection.Only(r.cell)
	o.KeepFailed = true
	return r.command(Use{Options: o, Command: "run"})
}

// Again is the command that repeats the exploration of one chart, whose cells differ only in their scenario.
func (s *Session) Again(cells []spec.Cell) string {
	o := s.environment.options
	given := o.Selection
	o.Selection = given.Only(cells[0])
	o.Selection.Shard = given.Shard
	o.Selection.UpgradeFrom = given.UpgradeFrom
	o.Selection.Scenarios = lists.Unique(lists.Map(cells, func(c spec.Cell) string { return given.Only(c).Scenarios[0] }))
	r := s.environment.newCellRun(cells[0], func(string) {})
	r.learnSecrets()
	return r.command(Use{Options: o, Command: "explore"})
}

// command spells the options that have an effect, with their secrets masked.
func (r *cellRun) command(u Use) string {
	args := []string{"seatrial", u.Command}
	for _, source := range u.Selection.Sources {
		args = append(args, when(strings.HasPrefix(source, "-"), "./")+source)
	}
	for _, f := range Flags {
		if f.TakenBy(u.Command) && !f.NotAgain && f.NoEffect(u) == "" {
			args = append(args, f.arguments(&u.Options)...)
		}
	}
	return shellescape.QuoteCommand(r.maskArguments(args))
}
