package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/spec"
)

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [CAUSE]",
		Short: "Say what a cause means and what to change, or list the causes",
		Example: `  seatrial explain
  seatrial explain webhook-blocks-unrelated`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: cause.IDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return show(cmd, strings.Join(cause.IDs(), "\n")+"\n")
			}
			if page, ok := cause.Page(args[0]); ok {
				return show(cmd, page)
			}
			nearest, _ := spec.Nearest(args[0], cause.IDs())
			return fmt.Errorf("unknown cause %q; the nearest is %s, and 'seatrial explain' lists them all", args[0], nearest)
		},
	}
}
