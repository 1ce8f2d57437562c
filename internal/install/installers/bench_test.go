//go:build e2e

package installers

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// BenchmarkInstallers installs, upgrades and removes many objects.
func BenchmarkInstallers(b *testing.B) {
	s := start(b)
	fetcher, err := source.Open(source.Options{CacheDir: b.TempDir(), Offline: true})
	if err != nil {
		b.Fatal(err)
	}
	for _, count := range []int{200, 2000} {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d}\ndata: {a: b}\n", i)
		}
		dir := chartIn(b, "", template(text.String()))
		for _, installer := range []string{spec.Helm3, spec.Helm4, spec.GitOps, spec.Kubectl} {
			b.Run(fmt.Sprint(count, "/", installer), func(b *testing.B) {
				for b.Loop() {
					release := spec.Release{Installer: installer, Namespace: s.newName(), Timeout: time.Minute, Chart: &spec.Source{Path: dir}}
					if !release.TakenBy(installer) {
						release.Chart = nil
						release.Manifests = []spec.Source{{Path: filepath.Join(dir, "templates")}}
					}
					p, err := Open(b.Context(), fetcher, release)
					if err != nil {
						b.Fatal(err)
					}
					target := p.Target(s.config)
					target.NoPods = true
					render := p.Render(b.Context(), target)
					for _, outcome := range []install.Outcome{
						p.Install(b.Context(), target, render), p.Upgrade(b.Context(), target, render), p.Uninstall(b.Context(), target, render),
					} {
						if len(outcome.Errors) > 0 {
							b.Fatal(outcome.Errors)
						}
					}
				}
			})
		}
	}
}
