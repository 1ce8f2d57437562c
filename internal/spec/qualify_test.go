package spec

import (
	"slices"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/versions"
)

func TestReleaseProfile(t *testing.T) {
	const matrix = `
kubernetes: 1.34
scenarios: install
addons:
  a: {chart: chart, kubernetes: 1.29-1.30, variants: {x: {kubernetes: 1.20}}}
  b: {manifests: pod.yaml, kubernetes: [1.22, 1.25]}
`
	for _, tc := range []struct{ more, args, want string }{
		{want: "a 1.29 install; a 1.30 install; a/x 1.20 install; b 1.22 install; b 1.25 install"},
		{args: "--addon b --scenario upgrade", want: "b 1.22 upgrade; b 1.25 upgrade"},
		{args: "--addon b --k8s 1.25", want: "b 1.25 install"},
		{more: "profiles: {release: {addons: b, scenarios: restart}}", want: "b 1.22 restart; b 1.25 restart"},
		{more: "profiles: {release: {addons: b, kubernetes: 1.25}}", want: "b 1.25 install"},
		{more: "profiles: {release: {include: [{addons: b}, {addons: a/default, kubernetes: 1.30}]}}", want: "a 1.30 install; b 1.22 install; b 1.25 install"},
	} {
		project(t, files{"matrix.yaml": matrix + tc.more})
		s := parseArgs(t, list("--profile release "+tc.args))
		cells := mustPlan(t, s)
		equal(t, tc.more+tc.args, listed(cells), tc.want)
		equal(t, "the repeat qualifies", s.Only(cells[0]).Release(), true)
		repeats(t, s, cells)
	}
	equal(t, "another profile qualifies", Selection{Profile: "quick"}.Release(), false)
}

func TestReleaseProfileWithoutMatrix(t *testing.T) {
	project(t, nil)
	equal(t, "cells of a source", len(mustPlan(t, parseArgs(t, list("./chart --profile release")))), 4*len(versions.All()))
	cells := mustPlan(t, parseArgs(t, list("--addon volcano --profile release --scenario install")))
	var minors []string
	for _, c := range cells {
		minors = append(minors, c.Kubernetes.String())
	}
	equal(t, "versions of a built-in add-on", minors, cells[0].Claimed)
	refused(t, parseArgs(t, list("./chart --profile quick")), "any --profile but release")
	refused(t, parseArgs(t, list("--addon volcano --profile quick")), "there is no matrix.yaml here")
}

func TestInjects(t *testing.T) {
	for name, want := range map[string]bool{"install": false, "upgrade": false, "uninstall": false, "admission-down": true, "restart": true, "missing-prerequisite": true} {
		i := slices.IndexFunc(Builtin(), func(s *Scenario) bool { return s.Name == name })
		equal(t, name, Builtin()[i].Injects(), want)
	}
}

func TestOnlyTheInstallCellOfAReleaseWatchesForLong(t *testing.T) {
	project(t, nil)
	for args, want := range map[string]time.Duration{
		"--profile release --scenario install": 150 * time.Second, "--profile release --scenario restart": 0, "--scenario install": 0,
	} {
		equal(t, args, mustPlan(t, parseArgs(t, list("./chart --k8s 1.34 "+args)))[0].Watch, want)
	}
}
