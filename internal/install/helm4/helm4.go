// Package helm4 installs charts with the SDK of Helm 4: by server-side apply, with strict fields, waiting by kstatus.
package helm4

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"

	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm"
	"github.com/seatrial/seatrial/internal/spec"
)

// New returns Helm 4.
func New() helm.Installer { return helm.Installer{SDK: sdk{}} }

// An sdk has the defaults of the Helm program, or those of Flux.
type sdk struct{ flux bool }

func (k sdk) Name() string {
	if k.flux {
		return spec.Flux
	}
	return spec.Helm4
}

func (sdk) Version() string { return install.ModuleVersion("helm.sh/helm/v4") }

func configure(s *install.Session) *action.Configuration {
	log := debuglog.From(s.Context()).With("from", spec.Helm4).Handler()
	config := action.NewConfiguration(action.ConfigurationSetLogger(log))
	_ = config.Init(s, s.Namespace, "secret") // only other drivers can fail
	helms := kube.New(s)
	helms.SetLogger(log)
	config.KubeClient = client{helms, s}
	return config
}

// waitStrategy is what the program does with --wait and without.
func waitStrategy(p *install.Package) kube.WaitStrategy {
	if p.Release.Wait {
		return kube.StatusWatcherStrategy
	}
	return kube.HookOnlyStrategy
}

func (sdk) Last(s *install.Session) (helm.Revision, error) {
	stored, err := configure(s).Releases.Last(s.Release)
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return helm.Revision{}, nil
	} else if err != nil {
		return helm.Revision{}, err
	}
	// Helm's accessor for a release of any version does not give a hook's events.
	last, ok := stored.(*releasev1.Release)
	if !ok {
		return helm.Revision{}, fmt.Errorf("release %s is stored as a %T", s.Release, stored)
	}
	revision := helm.Revision{Number: last.Version, Live: last.Info.Status != common.StatusUninstalled}
	for _, hook := range last.Hooks {
		if slices.Contains(hook.Events, releasev1.HookTest) {
			revision.Tests = append(revision.Tests, install.File{Name: hook.Path, Text: hook.Manifest})
		}
	}
	return revision, nil
}

func (k sdk) Install(s *install.Session, p *install.Package, values map[string]any, replace bool) error {
	chart, err := k.load(p)
	if err != nil {
		return err
	}
	command := action.NewInstall(configure(s))
	command.ReleaseName = s.Release
	command.Namespace = s.Namespace
	command.CreateNamespace = true
	command.Replace = replace
	command.WaitStrategy = waitStrategy(p)
	command.Timeout = s.Timeout
	command.ServerSideApply = helm.ServerSideApply(s)
	command.PostRenderer = k.postRenderer(s)
	command.SkipCRDs = k.flux
	command.WaitForJobs = k.flux
	command.TakeOwnership = k.flux
	command.ForceConflicts = k.flux && command.ServerSideApply
	_, err = command.RunWithContext(s.Context(), chart, values)
	return err
}

// Upgrade keeps the way of applying that the release has, so one that Helm 3 installed stays client-side.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/action/upgrade.go
func (k sdk) Upgrade(s *install.Session, p *install.Package, values map[string]any, tryOldValues bool) error {
	chart, err := k.load(p)
	if err != nil {
		return err
	}
	command := action.NewUpgrade(configure(s))
	command.Namespace = s.Namespace
	command.MaxHistory = helm.MaxHistory
	command.ResetValues = !tryOldValues
	command.WaitStrategy = waitStrategy(p)
	command.Timeout = s.Timeout
	command.ServerSideApply = "auto"
	command.PostRenderer = k.postRenderer(s)
	command.WaitForJobs = k.flux
	command.TakeOwnership = k.flux
	command.ForceConflicts = k.flux && helm.ServerSideApply(s)
	if tryOldValues {
		command.ReuseValues = true
		command.DryRunStrategy = action.DryRunServer
	}
	_, err = command.RunWithContext(s.Context(), s.Release, chart, values)
	return err
}

func (sdk) Rollback(s *install.Session, p *install.Package) error {
	command := action.NewRollback(configure(s))
	command.Version = s.Revision
	command.WaitStrategy = waitStrategy(p)
	command.Timeout = s.Timeout
	command.ServerSideApply = "auto"
	command.MaxHistory = helm.MaxHistory
	return command.Run(s.Release)
}

func (sdk) Uninstall(s *install.Session) error {
	command := action.NewUninstall(configure(s))
	command.WaitStrategy = kube.HookOnlyStrategy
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
	_, deleteHooks, err := command.Run(s.Release)
	return cmp.Or(err, deleteHooks())
}
