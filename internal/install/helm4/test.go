package helm4

import (
	"cmp"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/action"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"github.com/seatrial/seatrial/internal/install"
)

func (sdk) TestHooks(s *install.Session) (hooks []install.File, err error) {
	stored, err := configure(s).Releases.Last(s.Release)
	if err != nil {
		return nil, err
	}
	// Helm's accessor for a release of any version does not give a hook's events.
	last, ok := stored.(*releasev1.Release)
	if !ok {
		return nil, fmt.Errorf("release %s is stored as a %T", s.Release, stored)
	}
	for _, hook := range last.Hooks {
		if slices.Contains(hook.Events, releasev1.HookTest) {
			hooks = append(hooks, install.File{Name: hook.Path, Text: hook.Manifest})
		}
	}
	return hooks, nil
}

func (sdk) Test(s *install.Session, except []string) error {
	command := action.NewReleaseTesting(configure(s))
	command.Namespace = s.Namespace
	command.Timeout = s.Timeout
	command.Filters[action.ExcludeNameFilter] = except
	_, deleteHooks, err := command.Run(s.Release)
	return cmp.Or(err, deleteHooks())
}
