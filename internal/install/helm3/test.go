package helm3

import (
	"slices"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/release"

	"github.com/seatrial/seatrial/internal/install"
)

func (sdk) TestHooks(s *install.Session) (hooks []install.File, err error) {
	last, err := configure(s).Releases.Last(s.Release)
	if err != nil {
		return nil, err
	}
	for _, hook := range last.Hooks {
		if slices.Contains(hook.Events, release.HookTest) {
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
	_, err := command.Run(s.Release)
	return err
}
