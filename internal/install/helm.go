package install

import (
	"errors"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/storage/driver"
)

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

func (p *Package) helmInstall(s *session, t Target) error {
	c, given, err := p.prepare(t)
	if err != nil {
		return err
	}
	config, err := s.helm()
	if err != nil {
		return err
	}
	switch _, err := config.Releases.History(t.Release); {
	case err == nil:
		upgrade := action.NewUpgrade(config)
		upgrade.Namespace, upgrade.Wait, upgrade.Timeout = t.Namespace, p.Release.Wait, t.Timeout
		// Otherwise a release that is given no values would keep those of the one before.
		upgrade.ResetValues = true
		_, err = upgrade.RunWithContext(s.ctx, t.Release, c, given)
		return err
	case !errors.Is(err, driver.ErrReleaseNotFound):
		return err
	}
	install := action.NewInstall(config)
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
	rollback.Wait, rollback.Timeout = p.Release.Wait, t.Timeout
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
