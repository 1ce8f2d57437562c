package spec

import (
	"flag"
	"fmt"
	"strings"
	"testing"
)

const profilesYAML = `
addons:
  a: {chart: ./chart, kubernetes: 1.20-1.30, variants: {x: {}}}
  b: {manifests: pod.yaml, kubernetes: 1.25-1.31}
  v: {use: volcano}
profiles:
  quick: {addons: [a/default, b], kubernetes: [1.23, 1.30], scenarios: install}
  batch: {addons: v, kubernetes: 1.30, scenarios: ./own.yaml}
  single:
    scenarios: install
    include:
      - {addons: a/x, kubernetes: 1.23, scenarios: [upgrade, install]}
      - {addons: [b, a/x], kubernetes: 1.23}
      - {addons: b, scenarios: restart}
`

func TestSelection(t *testing.T) {
	const (
		plain    = "  default: {addons: b, kubernetes: 1.26, scenarios: restart}\n"
		included = "  default: {include: [{addons: b, kubernetes: 1.26-1.27, scenarios: restart}]}\n"
	)
	for _, tc := range []struct{ more, args, want, wantErr string }{
		{args: "--addon b", want: "b 1.31 install; b 1.31 admission-down; b 1.31 uninstall; b 1.31 upgrade"},
		{args: "--scenario install", want: "a 1.30 install; a/x 1.30 install; b 1.31 install; v 1.35 install"},
		{args: "--addon v/manifest --addon a/default --scenario own", want: "a 1.30 own; v/manifest 1.35 own"},
		{more: "kubernetes: 1.20\nscenarios: [ipv6]\n", args: "--addon b", want: "b 1.20 ipv6"},
		{args: "--profile quick", want: "a 1.23 install; a 1.30 install; b 1.23 install; b 1.30 install"},
		{args: "--profile quick --addon a --k8s 1.25 --scenario ipv6", want: "a 1.25 ipv6"},
		{args: "--profile batch --addon v/manifest", want: "v/manifest 1.30 own"},
		{args: "--profile single", want: "a/x 1.23 upgrade; a/x 1.23 install; b 1.23 install; b 1.31 restart"},
		{args: "--profile single --addon a", want: "a/x 1.23 upgrade; a/x 1.23 install"},
		{args: "--profile single --scenario install", want: "a/x 1.23 install; b 1.23 install"},
		{args: "--profile single --k8s 1.26", want: "b 1.26 restart"},
		{more: plain, want: "b 1.26 restart"},
		{more: plain, args: "--addon a/x", want: "a/x 1.26 restart"},
		{more: included, args: "--k8s 1.27", want: "b 1.27 restart"},
		{more: included, args: "--addon a/x --scenario ipv6", want: "a/x 1.30 ipv6"},
		{more: included, args: "--addon b --k8s 1.30 --scenario ipv6", want: "b 1.30 ipv6"},

		{args: "--profile single --scenario ipv6", wantErr: `leave no cell of the profile "single"`},
		{args: "--profile quick --addon v", wantErr: `--addon: the profile "quick" has no cell of v`},
		{args: "--profile quik", wantErr: `--profile: unknown profile "quik"; did you mean "quick"?`},
		{args: "--addon v/manifests", wantErr: `--addon: unknown variant "manifests"; did you mean "manifest"?`},
		{args: "--addon kueue", wantErr: `kueue is built in, but not in the matrix: add "kueue: {use: kueue}"`},
		{args: "--scenario instal", wantErr: `--scenario: unknown scenario "instal"; did you mean "install"?`},
		{args: "--k8s 1.3", wantErr: "--k8s: unknown Kubernetes version 1.3"},
		{args: "--shard 0/2", wantErr: `--shard: "0/2" is not I/N`},
		{args: "--shard 3/2", wantErr: `--shard: "3/2" is not I/N`},
		{args: "--image mine", wantErr: `--image: "mine" is not NAME=REF`},
		{args: "--set replicas", wantErr: `--set: argument 1 is not KEY=VALUE`},
		{args: "--addon b --set a=1", wantErr: "are for charts"},
		{args: "--namespace Mine", wantErr: `--namespace: "Mine" cannot be a namespace`},
		{args: "-f matrx.yaml", wantErr: "matrx.yaml does not exist; did you mean matrix.yaml?"},
		{args: "./chart --addon a", wantErr: "takes the place of a matrix"},
		{args: "./chart pod.yaml", wantErr: "must be the only source"},
	} {
		t.Run(tc.args, func(t *testing.T) {
			project(t, files{"matrix.yaml": profilesYAML + tc.more, "own.yaml": scenarioYAML})
			s := parseArgs(t, list(tc.args))
			if tc.wantErr != "" {
				refused(t, s, tc.wantErr)
				return
			}
			cells := mustPlan(t, s)
			equal(t, "cells", listed(cells), tc.want)
			repeats(t, s, cells)
		})
	}
}

// repeats checks that Only plans each cell again, alone and with the same inputs.
func repeats(t *testing.T, s Selection, cells []Cell) {
	t.Helper()
	for _, c := range cells {
		equal(t, fmt.Sprint(c.Key()), mustPlan(t, s.Only(c)), []Cell{c})
	}
}

func parseArgs(t *testing.T, args []string) (s Selection) {
	t.Helper()
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		s.Sources, args = append(s.Sources, args[0]), args[1:]
	}
	set := flag.NewFlagSet("", flag.ContinueOnError)
	for flag, to := range map[string]*string{
		"f": &s.File, "profile": &s.Profile, "k8s": &s.Kubernetes, "namespace": &s.Namespace, "upgrade-from": &s.UpgradeFrom, "shard": &s.Shard,
	} {
		set.StringVar(to, flag, "", "")
	}
	for flag, to := range map[string]*[]string{"addon": &s.Addons, "scenario": &s.Scenarios, "set": &s.Set, "values": &s.Values, "image": &s.Images, "installer": &s.Installers} {
		set.Func(flag, "", func(value string) error { *to = append(*to, value); return nil })
	}
	if err := set.Parse(args); err != nil {
		t.Fatal(err)
	}
	return s
}
