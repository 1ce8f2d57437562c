// Package command installs an add-on by running the programs that the user has named for it.
// It has no render: what the add-on is made of shows only in the cluster.
package command

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
)

// Installer runs the commands of a release.
type Installer struct{}

// Name is "command".
func (Installer) Name() string { return spec.CommandInstaller }

// Version is empty. The package's sources have the program's digest.
func (Installer) Version() string { return "" }

// Install runs the install command.
func (Installer) Install(s *install.Session, p *install.Package, _ install.Render) error {
	return run(s, *p.Release.Command.Install)
}

// Upgrade runs the upgrade command, or else the install command again.
func (Installer) Upgrade(s *install.Session, p *install.Package, _ install.Render) error {
	return run(s, *cmp.Or(p.Release.Command.Upgrade, p.Release.Command.Install))
}

// Uninstall runs the uninstall command.
func (Installer) Uninstall(s *install.Session, p *install.Package, _ install.Render) error {
	if p.Release.Command.Uninstall == nil {
		return install.Failed(evidence.NotRun, errors.New("the add-on has no command that uninstalls it"))
	}
	return run(s, *p.Release.Command.Uninstall)
}

func run(s *install.Session, command spec.Command) error {
	command.Timeout = cmp.Or(command.Timeout, s.Timeout)
	result, err := s.Run(s.Context(), &command)
	if err != nil || result.Error == "" {
		return install.Failed(evidence.NotRun, err)
	}
	outcome := fmt.Sprintf("failed (%s)", result.Error)
	if result.TimedOut {
		outcome = fmt.Sprintf("was still running after %s", result.Timeout)
	}
	return errors.New(strings.Join(append([]string{"the command " + result.Program + " " + outcome}, result.Output...), "\n"))
}
