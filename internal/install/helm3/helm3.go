// Package helm3 installs charts with the SDK of Helm 3.
package helm3

import (
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"

	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm"
	"github.com/seatrial/seatrial/internal/spec"
)

// New returns Helm 3.
func New() helm.Installer { return helm.Installer{SDK: sdk{}} }

type sdk struct{}

func (sdk) Name() string    { return spec.Helm3 }
func (sdk) Version() string { return install.ModuleVersion("helm.sh/helm/v3") }

func configure(s *install.Session) *action.Configuration {
	config := new(action.Configuration)
	log := func(format string, args ...any) {
		debuglog.From(s.Context()).Debug(fmt.Sprintf(format, args...), "from", spec.Helm3)
	}
	_ = config.Init(s, s.Namespace, "secret", log) // only other drivers can fail
	helms := kube.New(s)
	helms.Log = log
	config.KubeClient = client{helms, s}
	return config
}

func (sdk) Last(s *install.Session) (helm.Revision, error) {
	last, err := configure(s).Releases.Last(s.Release)
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return helm.Revision{}, nil
	} else if err != nil {
		return helm.Revision{}, err
	}
	revision := helm.Revision{Number: last.Version, Live: last.Info.Status != release.StatusUninstalled}
	for _, hook := range last.Hooks {
		if slices.Contains(hook.Events, release.HookTest) {
			revision.Tests = append(revision.Tests, install.File{Name: hook.Path, Text: hook.Manifest})
		}
	}
	return revision, nil
}

func (sdk) Install(s *install.Session, p *install.Package, values map[string]any, replace bool) error {
	chart, err := load(p)
	if err != nil {
		return err
	}
	command := action.NewInstall(configure(s))
	command.ReleaseName = s.Release
	command.Namespace = s.Namespace
	command.CreateNamespace = true
	command.Replace = replace
	command.Wait = p.Release.Wait
	command.Timeout = s.Timeout
	_, err = command.RunWithContext(s.Context(), chart, values)
	return err
}

func (sdk) Upgrade(s *install.Session, p *install.Package, values map[string]any, tryOldValues bool) error {
	chart, err := load(p)
	if err != nil {
		return err
	}
	command := action.NewUpgrade(configure(s))
	command.Namespace = s.Namespace
	command.MaxHistory = helm.MaxHistory
	command.ResetValues = !tryOldValues
	command.Wait = p.Release.Wait
	command.Timeout = s.Timeout
	if tryOldValues {
		command.ReuseValues = true
		command.SkipSchemaValidation = checkOffline(p, chart) != nil // the old values may turn on another subchart
		command.DryRun = true
		command.DryRunOption = "server"
	}
	_, err = command.RunWithContext(s.Context(), s.Release, chart, values)
	return err
}

func (sdk) Rollback(s *install.Session, p *install.Package) error {
	command := action.NewRollback(configure(s))
	command.Version = s.Revision
	command.Wait = p.Release.Wait
	command.Timeout = s.Timeout
	command.MaxHistory = helm.MaxHistory
	return command.Run(s.Release)
}

func (sdk) Uninstall(s *install.Session) error {
	command := action.NewUninstall(configure(s))
	command.Timeout = s.Timeout
	command.DeletionPropagation = "background"
	_, err := command.Run(s.Release)
	return err
}

func (sdk) Test(s *install.Session, except []string) error {
	command := action.NewReleaseTesting(configure(s))
	command.Namespace = s.Namespace
	command.Timeout = s.Timeout
	command.Filters[action.ExcludeNameFilter] = except
	_, err := command.Run(s.Release)
	return err
}
