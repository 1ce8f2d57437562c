package e2e

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// TestScriptedFeatures is the test that TestFeatures starts, since it is meant to fail in most scripts.
func TestScriptedFeatures(t *testing.T) {
	script := os.Getenv("SCRIPT")
	if script == "" {
		t.Skip("runs only as the child of another test")
	}
	config := envconf.New()
	if k8s := os.Getenv("LABEL"); k8s != "" {
		config.WithLabels(map[string][]string{"k8s": {k8s}})
	}
	if script == "dry-run" {
		config.WithDryRunMode()
	}
	checks := func(cell Cell) []features.Feature {
		return []features.Feature{features.New("queue").Assess("is open", func(ctx context.Context, t *testing.T, cluster *envconf.Config) context.Context {
			if script == "check" && cell == (Cell{"mine/ha", "1.33", "install"}) {
				t.Fatalf("closed on %s", cluster.Client().RESTConfig().Host)
			}
			return ctx
		}).Feature()}
	}
	o := Options{Matrix: cmp.Or(os.Getenv("MATRIX"), "testdata/matrix.yaml"), Kubernetes: "1.33-1.34", Scenarios: []string{"install"}}
	o.Out = t.TempDir()
	test(t, env.NewWithConfig(config), o, checks, func(ctx context.Context, cells []spec.Cell, o run.Options) (report.Report, error) {
		return scriptedCells(ctx, script, cells, o)
	})
}

func TestFeatures(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	outcome := regexp.MustCompile(`(?m)--- (\w+): TestScriptedFeatures/(\S+/install) `)
	for name, tc := range map[string]struct {
		env, flag, states, prints string
		started                   int
		passes                    bool
	}{
		"all pass":     {"SCRIPT=pass", "", "PASS PASS PASS PASS", `PASS: \S+/mine/ha/1.34/install/queue/is_open`, 4, true},
		"verdicts":     {"SCRIPT=verdicts", "", "SKIP SKIP FAIL FAIL", "because skipped", 4, false},
		"none applies": {"SCRIPT=idle", "", "SKIP SKIP SKIP SKIP", "Nothing was tested", 4, false},
		"release":      {"SCRIPT=release", "", "PASS PASS PASS PASS", "The release is not qualified:", 4, false},
		"check":        {"SCRIPT=check", "", "PASS PASS FAIL PASS", `closed on http://127.0.0.1:1(?s:.*)the feature "queue" failed`, 4, false},
		"run":          {"SCRIPT=pass", "-test.run=^TestScriptedFeatures$/mine/ha/1.34", "PASS", "PASS mine/ha · v1.34", 1, true},
		"labels":       {"SCRIPT=pass LABEL=1.34", "", "SKIP PASS SKIP PASS", "2 cells: 2 pass", 2, true},
		"dry run":      {"SCRIPT=dry-run", "", "PASS PASS PASS PASS", "", 0, true},
		"bad matrix":   {"SCRIPT=pass MATRIX=absent.yaml", "", "", "absent.yaml", 0, false},
		"no engine":    {"SCRIPT=no-engine", "", "FAIL FAIL FAIL FAIL", "no engine answers", 0, false},
		"lost report":  {"SCRIPT=disk-full", "", "PASS PASS PASS PASS", "the disk is full", 4, false},
		"interrupt":    {"SCRIPT=interrupt", "", "FAIL FAIL FAIL FAIL", "clusters deleted", 0, false},
		"timeout":      {"SCRIPT=first-fails", "-test.timeout=6s", "FAIL FAIL FAIL FAIL", "clusters deleted(?s:.*)-timeout is near", 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.Command(self, append([]string{"-test.v", "-test.run=^TestScriptedFeatures$", "-test.timeout=1m"}, strings.Fields(tc.flag)...)...)
			cmd.Env = strings.Fields(tc.env)
			out, err := cmd.CombinedOutput()
			cells := outcome.FindAllStringSubmatch(string(out), -1)
			slices.SortFunc(cells, func(a, b []string) int { return strings.Compare(a[2], b[2]) })
			var states []string
			for _, cell := range cells {
				states = append(states, cell[1])
			}
			started := strings.Count(string(out), "install: started")
			if strings.Join(states, " ") != tc.states || (err == nil) != tc.passes || started != tc.started || !regexp.MustCompile(tc.prints).Match(out) {
				t.Errorf("features %q, %v, %d started; want %+v\n%s", states, err, started, tc, out)
			}
		})
	}
}
