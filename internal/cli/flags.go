package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/lists"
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
