package install

import (
	"errors"
	"slices"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
)

// maxHistory is the default of Helm's --history-max.
const maxHistory = 10

func init() {
	// Helm would name itself after the running program.
	kube.ManagedFieldsManager = "helm"
}

func (s *session) helm() (*action.Configuration, error) {
	config := new(action.Configuration)
	err := config.Init(s, s.namespace, "secret", func(string, ...any) {})
	if client, ok := config.KubeClient.(*kube.Client); ok {
		config.KubeClient = helmClient{client, s.noPods}
	}
	return config, err
}

// nextRevision tells what `helm upgrade --install` will do. A release that was uninstalled with its history kept is installed anew.
func nextRevision(config *action.Configuration, name string) (revision int, upgrades bool, err error) {
	history, err := config.Releases.History(name)
	if errors.Is(err, driver.ErrReleaseNotFound) || err == nil && len(history) == 0 {
		return 1, false, nil
	} else if err != nil {
		return 0, false, err
	}
	last := slices.MaxFunc(history, func(a, b *release.Release) int { return a.Version - b.Version })
	return last.Version + 1, last.Info.Status != release.StatusUninstalled, nil
}

func (p *Package) helmInstall(s *session, t Target) error {
	c, given, err := p.prepare(t)
	if err != nil {
		return err
	}
	config, err := s.helm()
	if err != nil {
		return err
	}
	revision, upgrades, err := nextRevision(config, t.Release)
	if err != nil {
		return err
	}
	if upgrades {
		upgrade := action.NewUpgrade(config)
		upgrade.MaxHistory = maxHistory
		upgrade.Namespace, upgrade.Wait, upgrade.Timeout = t.Namespace, p.Release.Wait, t.Timeout
		// Otherwise a release that is given no values would keep those of the one before.
		upgrade.ResetValues = true
		_, err = upgrade.RunWithContext(s.ctx, t.Release, c, given)
		return err
	}
	install := action.NewInstall(config)
	install.Replace = revision > 1
	install.ReleaseName, install.Namespace, install.CreateNamespace = t.Release, t.Namespace, true
	install.Wait, install.Timeout = p.Release.Wait, t.Timeout
	_, err = install.RunWithContext(s.ctx, c, given)
	return err
}

func (p *Package) helmRollback(s *session, t Target) error {
	config, err := s.helm()
	if err != nil {
		return err
	}
	rollback := action.NewRollback(config)
	rollback.Wait, rollback.Timeout, rollback.MaxHistory = p.Release.Wait, t.Timeout, maxHistory
	return rollback.Run(t.Release)
}

func helmUninstall(s *session, t Target) error {
	config, err := s.helm()
	if err != nil {
		return err
	}
	uninstall := action.NewUninstall(config)
	uninstall.Timeout, uninstall.DeletionPropagation = t.Timeout, "background"
	_, err = uninstall.Run(t.Release)
	return err
}
