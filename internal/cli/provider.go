package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/run"
)

var providers = []string{"kind", "api", "existing"}

// CheckProvider refuses an unknown provider, and options that do not go with the chosen one.
func CheckProvider(o run.Options) error {
	existing := o.Provider == "existing"
	switch {
	case !slices.Contains(providers, o.Provider):
		return fmt.Errorf("--provider %q: want kind, api or existing; the nearest is %s", o.Provider, nearest(o.Provider, providers))
	case existing && o.Context == "":
		return errors.New("--provider existing needs --context NAME: Seatrial never picks the current context by itself")
	case !existing && o.Context != "":
		return fmt.Errorf("--context needs --provider existing: the %s provider makes its own clusters", o.Provider)
	case existing && o.Parallel > 1:
		return fmt.Errorf("--parallel %d: the cells of --provider existing share one cluster, so they run one at a time", o.Parallel)
	case existing && o.Fresh:
		return errors.New("--fresh: --provider existing makes no cluster")
	}
	return nil
}
