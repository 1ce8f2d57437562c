package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
)

// addFlags gives a command its rows of run.Flags.
func (r *request) addFlags(cmd *cobra.Command) {
	set := cmd.Flags()
	set.SortFlags = false
	for _, f := range run.Flags {
		if !f.TakenBy(cmd.Name()) {
			continue
		}
		if f.Env != "" {
			f.Usage += " ($" + f.Env + ")"
		}
		switch to := f.Field(&r.Options).(type) {
		case *string:
			if f.Commas {
				set.VarP((*commaList)(to), f.Name, f.Short, f.Usage)
			} else {
				set.StringVarP(to, f.Name, f.Short, "", f.Usage)
			}
		case *[]string:
			if f.Commas {
				set.StringSliceVarP(to, f.Name, f.Short, nil, f.Usage)
			} else {
				set.StringArrayVarP(to, f.Name, f.Short, nil, f.Usage)
			}
		case *bool:
			set.BoolVarP(to, f.Name, f.Short, false, f.Usage)
		case *int:
			set.IntVarP(to, f.Name, f.Short, 0, f.Usage)
		case *uint64:
			set.Uint64VarP(to, f.Name, f.Short, 0, f.Usage)
		case *time.Duration:
			set.DurationVarP(to, f.Name, f.Short, 0, f.Usage)
		default:
			panic(fmt.Sprintf("--%s has the type %T, which no flag can have", f.Name, to))
		}
	}
}

// row returns a flag's row, which is empty for one that belongs to a single command.
func row(name string) run.Flag {
	flag, _ := lists.Find(run.Flags, func(f run.Flag) bool { return f.Name == name })
	return flag
}

// givenFlags returns every value that the command line has for each of cmd's flags. It skips unknown flags.
func givenFlags(cmd *cobra.Command) map[string][]string {
	flags := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
	flags.AddFlagSet(cmd.Flags())
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	given := map[string][]string{}
	// Cobra has reported any error in these arguments.
	_ = flags.ParseAll(os.Args[1:], func(f *pflag.Flag, value string) error {
		given[f.Name] = append(given[f.Name], value)
		return nil
	})
	return given
}

// checkFlags refuses the values that parsing would drop: an empty one, and the first of two.
func checkFlags(cmd *cobra.Command) error {
	if cmd.DisableFlagParsing { // the shell asks for completions
		return nil
	}
	given := givenFlags(cmd)
	var err error
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if err == nil {
			err = checkFlag(cmd, f, given[f.Name])
		}
	})
	return err
}

func checkFlag(cmd *cobra.Command, f *pflag.Flag, values []string) error {
	isEmpty := func(value string) bool { return strings.Trim(value, ", \t") == "" }
	// An empty value turns off a default from the environment.
	if slices.ContainsFunc(values, isEmpty) && row(f.Name).Env == "" {
		return fmt.Errorf("--%s is empty: give it a value, or leave it out", f.Name)
	}
	_, isList := f.Value.(pflag.SliceValue)
	_, isVersions := f.Value.(*commaList)
	values = slices.Compact(values)
	switch {
	case len(values) < 2 || isList || isVersions:
	case row(f.Name).LastWins:
		warn(cmd.ErrOrStderr(), fmt.Sprintf("--%s is given more than once, and only the last counts", f.Name))
	default:
		return fmt.Errorf("--%s is given more than once, and takes one value", f.Name)
	}
	return nil
}

func warn(w io.Writer, message string) {
	fmt.Fprintln(w, "seatrial: warning: "+report.Plain(message))
}

// A commaList is a flag that joins its values with commas.
type commaList string

func (l *commaList) String() string { return string(*l) }
func (l *commaList) Type() string   { return "string" }

func (l *commaList) Set(value string) error {
	if *l != "" {
		value = string(*l) + "," + value
	}
	*l = commaList(value)
	return nil
}
