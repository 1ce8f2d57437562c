package install

import (
	"context"
	"runtime/debug"
	"time"

	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// An Installer puts a package into a cluster in the way that one of the users' tools does.
// It reaches the cluster only through the Session. It need not watch for a signal or a panic: the methods of Package do.
//
// An error that wraps an *Error keeps its kind. The Session notes what the API server refuses.
type Installer interface {
	// Name is the installer's name in a matrix and in a report, such as "helm4".
	Name() string
	// Version is the version of the tool whose code it runs.
	Version() string
	// Install also upgrades a release that is there, unless the Installer is an Upgrader.
	Install(s *Session, p *Package, render Render) error
	// Uninstall removes what the render put in. It does not wait for finalizers.
	Uninstall(s *Session, p *Package, installed Render) error
}

// An Upgrader is an Installer that has another command for an upgrade.
type Upgrader interface {
	Upgrade(s *Session, p *Package, render Render) error
}

// A Renderer is an Installer that can tell beforehand what it will put into the cluster.
type Renderer interface {
	Render(s *Session, p *Package) Render
}

// A Rollbacker is an Installer that can return a release to its revision before.
type Rollbacker interface {
	Rollback(s *Session, p *Package) error
}

// A ValueReuser is an Installer that can upgrade with the values and the defaults of the release that is there.
type ValueReuser interface {
	// TryOldValues makes a dry run of such an upgrade.
	TryOldValues(s *Session, p *Package) error
}

// A Target says where a package goes, and how.
type Target struct {
	Config             *rest.Config
	Release, Namespace string
	// Via takes the place of the package's own installer, where it is set.
	Via Installer
	// Timeout bounds a render, and each of the tool's waits.
	Timeout time.Duration
	// Values are laid over the release's own.
	Values map[string]any
	// Kubernetes is the version to render for where Config is nil, such as "v1.34.3".
	Kubernetes string
	// APIs, if set, is what templates are told that the cluster serves, where the installer does not ask one.
	APIs []string
	// NoPods is set for a cluster that runs no pods. Hooks are created there, and nothing that needs a pod is waited for.
	NoPods bool
	// Revision is the one that a rollback returns to. Zero means the one before.
	Revision int
	// VersionSuffix is added to the version that the API server reports, as a vendor's build has one.
	VersionSuffix string
	// Interrupter, if set, cuts the tool off from the cluster part-way.
	Interrupter *Interrupter
	// Downloading, if set, reports whether an image is on its way to a node. That time does not count against Timeout.
	Downloading func() bool
	// OnFailedWait, if set, is called when one of the tool's waits has failed, before the tool acts on that.
	OnFailedWait func()
	// Run runs a command of the user's against the cluster. An error means that it did not run.
	Run func(context.Context, *spec.Command) (evidence.Test, error)
}

// ModuleVersion returns the version of a Go module that the program was built with.
func ModuleVersion(path string) string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == path {
				return module.Version
			}
		}
	}
	return ""
}

// A Tester is an Installer whose packages can hold tests.
type Tester interface {
	// Tests returns the tests' objects as the installed release has them. A render may give them other names each time.
	Tests(s *Session) ([]Document, error)
	// Test runs the tests, except the objects that have one of these names. It stops at the first failure.
	Test(s *Session, except []string) error
}
