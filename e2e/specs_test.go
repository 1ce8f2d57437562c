package e2e

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"
	kube3 "helm.sh/helm/v3/pkg/kube"
	kube4 "helm.sh/helm/v4/pkg/kube"
	clientfeatures "k8s.io/client-go/features"

	"github.com/seatrial/seatrial/internal/spec"
)

// runSuite runs TestScriptedSuite, and returns its output and its specs' states, in the plan's order.
func runSuite(t *testing.T, env []string, args ...string) (output, states string, passed bool) {
	t.Helper()
	g := gomega.NewWithT(t)
	file := filepath.Join(t.TempDir(), "ginkgo.json")
	self, err := os.Executable()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	cmd := exec.Command(self, append(args, "-test.run=^TestScriptedSuite$", "-test.timeout=1m",
		"-ginkgo.no-color", "-ginkgo.grace-period=200ms", "-ginkgo.json-report="+file)...)
	cmd.Env = env
	out, runErr := cmd.CombinedOutput()
	data, err := os.ReadFile(file)
	g.Expect(err).NotTo(gomega.HaveOccurred(), "%s", out)
	var reports []types.Report
	g.Expect(json.Unmarshal(data, &reports)).To(gomega.Succeed())
	var all []string
	for _, s := range reports[0].SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		all = append(all, s.State.String())
	}
	return string(out), strings.Join(all, " "), runErr == nil
}

func TestSuite(t *testing.T) {
	for name, tc := range map[string]struct {
		env, flag, states, prints string
		started                   int
		passes                    bool
	}{
		"all pass":     {"SCRIPT=pass", "", "passed passed passed passed", "4 cells: 4 pass", 4, true},
		"verdicts":     {"SCRIPT=verdicts", "", "skipped skipped failed failed", "because skipped", 4, false},
		"none applies": {"SCRIPT=idle", "", "skipped skipped skipped skipped", "Nothing was tested", 4, false},
		"empty shard":  {"SCRIPT=pass SHARD=5/5", "", "", "this shard has no cell", 0, false},
		"release":      {"SCRIPT=release", "", "passed passed passed passed", "The release is not qualified:", 4, false},
		"hangup":       {"SCRIPT=hangup", "", "aborted skipped skipped skipped", "clusters deleted", 0, false},
		"check":        {"SCRIPT=check", "", "passed passed failed passed", "the queue is closed", 4, false},
		"on GitHub":    {"SCRIPT=verdicts GITHUB_ACTIONS=true", "", "skipped skipped failed failed", "\n::error title=Not judged", 4, false},
		"labels":       {"SCRIPT=pass", "label-filter=slow && variant:ha && k8s:1.34", "skipped skipped skipped passed", "PASS mine/ha · v1.34", 1, true},
		"focus":        {"SCRIPT=pass", "focus=^Scripted cells mine on", "passed passed skipped skipped", "2 cells", 2, true},
		"skip":         {"SCRIPT=pass", "skip=1.33: install$", "skipped passed skipped passed", "2 cells", 2, true},
		"other files":  {"SCRIPT=pass", "focus-file=absent", "skipped skipped skipped skipped", "Ran 0 of 4", 0, true},
		"dry run":      {"SCRIPT=pass", "dry-run", "passed passed passed passed", "Ran 4 of 4", 0, true},
		"bad matrix":   {"SCRIPT=pass MATRIX=absent.yaml", "label-filter=k8s:1.34", "", "absent.yaml", 0, false},
		"no engine":    {"SCRIPT=no-engine", "", "aborted skipped skipped skipped", "no engine answers", 0, false},
		"lost report":  {"SCRIPT=disk-full", "", "passed passed passed passed", "the disk is full", 4, false},
		"interrupt":    {"SCRIPT=interrupt", "", "interrupted skipped skipped skipped", "clusters deleted", 0, false},
		"fail fast":    {"SCRIPT=first-fails", "fail-fast", "failed skipped skipped skipped", "clusters deleted", 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			var args []string
			if tc.flag != "" {
				args = append(args, "-ginkgo."+tc.flag)
			}
			out, states, passed := runSuite(t, strings.Fields(tc.env), args...)
			started := strings.Count(out, "install: started")
			if states != tc.states || passed != tc.passes || started != tc.started || !strings.Contains(out, tc.prints) {
				t.Errorf("specs %q, passed %t, %d started; want %+v\n%s", states, passed, started, tc, out)
			}
		})
	}
}

func TestSeveralProcessesAreRefusedOnlyWithCellsToRun(t *testing.T) {
	g := gomega.NewWithT(t)
	c := container{planned: []spec.Cell{{Addon: "mine", Scenario: &spec.Scenario{Name: "install"}}}}
	suite := ginkgo.Report{SuiteConfig: types.SuiteConfig{ParallelTotal: 2}}
	g.Expect(c.choose(suite)).To(gomega.MatchError(gomega.ContainSubstring("without -p")))
	suite.SuiteConfig.LabelFilter = "!seatrial"
	g.Expect(c.choose(suite)).To(gomega.Succeed())
}

func TestLabelsHoldNoOperators(t *testing.T) {
	labels := specLabels(spec.Cell{Addon: "a&b/c", Scenario: &spec.Scenario{Name: "up (fast), down!"}})
	gomega.NewWithT(t).Expect(labels).To(gomega.ContainElements("addon:a-b", "variant:c", "scenario:up -fast-- down-"))
}

func TestAFilteredSuiteSaysSoInItsReport(t *testing.T) {
	g := gomega.NewWithT(t)
	options, planned, err := Options{Matrix: "testdata/matrix.yaml", Kubernetes: "1.33-1.34"}.plan()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	c := container{options: options, planned: planned}
	for filter, want := range map[string]bool{"k8s:1.34": true, "seatrial": false} {
		g.Expect(c.choose(ginkgo.Report{SuiteConfig: types.SuiteConfig{LabelFilter: filter}})).To(gomega.Succeed())
		g.Expect(c.options.Filtered).To(gomega.Equal(want), filter)
	}
}

func TestOptionsMeanWhatTheFlagsMean(t *testing.T) {
	g := gomega.NewWithT(t)
	o := Options{
		Matrix: "testdata/matrix.yaml", Kubernetes: "1.33-1.34", Scenarios: []string{"install"}, Addons: []string{"mine/ha"},
		Shard: "2/2", Set: []string{"a=1"}, Images: []string{"example.com/mine=mine:dev"}, Out: t.TempDir(),
	}
	_, cells, err := o.plan()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(cells).To(gomega.HaveLen(1))
	g.Expect(cells[0].Key().Kubernetes).To(gomega.Equal("1.34"))
	g.Expect(cells[0].Current().Set).To(gomega.ConsistOf("a=1"))
	g.Expect(cells[0].Images).To(gomega.HaveKeyWithValue("example.com/mine", "mine:dev"))
	o.Provider = "existing"
	_, _, err = o.plan()
	g.Expect(err).To(gomega.MatchError(gomega.ContainSubstring("needs --context")))
}

func TestTheImportLeavesTheProcessAsItIs(t *testing.T) {
	g := gomega.NewWithT(t)
	g.Expect(log.Writer()).To(gomega.BeAssignableToTypeOf(os.Stderr))
	g.Expect(clientfeatures.FeatureGates().Enabled(clientfeatures.WatchListClient)).To(gomega.BeTrue())
	g.Expect([]string{kube3.ManagedFieldsManager, kube4.ManagedFieldsManager}).To(gomega.HaveEach(""))
}
