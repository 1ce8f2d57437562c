//go:build e2e

package installers

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestAnUninstallIsBrokenOffAndTriedAgain(t *testing.T) {
	s := start(t)
	for _, c := range []struct{ installer, policy, want string }{
		{spec.Helm3, "before-hook-creation,hook-succeeded", "second, main, done"},
		{spec.Helm3, "hook-succeeded", "second, 409 AlreadyExists"},
		{spec.Helm4, "hook-succeeded", "second, main, done"},
	} {
		hook := "helm.sh/hook: pre-delete, helm.sh/hook-delete-policy: '" + c.policy + "'"
		chart := template(mapOf("first", hook, "") + mapOf("second", hook, "") + mapOf("main", "", ""))
		p, target := s.open(t, s.newName(), spec.Release{Installer: c.installer}, chart)
		render := p.Render(t.Context(), target)
		if outcome := p.Install(t.Context(), target, render); len(outcome.Errors) > 0 {
			t.Fatal(outcome.Errors)
		}
		target.Interrupter = install.NewInterrupter(evidence.Uninstall, render)
		var tries []string
		for again := true; again; target.Interrupter.Rearm() {
			outcome := p.Uninstall(t.Context(), target, render)
			var at evidence.Ref
			switch at, again = target.Interrupter.Reached(); {
			case again:
				tries = append(tries, at.Name)
			case len(outcome.Errors) > 0:
				tries = append(tries, summary(outcome))
			default:
				tries = append(tries, "done")
			}
		}
		if got := strings.Join(tries, ", "); got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.installer, c.policy, got, c.want)
		}
	}
}
