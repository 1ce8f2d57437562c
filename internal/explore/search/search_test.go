package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/explore/reads"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/lists"
)

// A fake is a chart in which every value changes a field, and whose cells have a cause once certain values are set.
type fake struct {
	causes  map[string]string
	warns   bool
	podless bool
	custom  []string
	runs    int
	after   func()
}

func (f *fake) Inspect(_ context.Context, values setting.Values, _ Assumption) (Render, error) {
	fields := setting.Flatten(map[string]any{"kind": "Deployment", "spec": values.Tree()})
	return Render{Objects: setting.Objects{"Deployment a": fields}, Custom: f.custom}, nil
}

func (f *fake) Run(_ context.Context, values setting.Values) Result {
	f.runs++
	cell := Result{Verdict: diagnose.Pass}
	for trigger, id := range f.causes {
		if len(lists.Without(strings.Fields(trigger), values.Strings())) == 0 {
			finding := diagnose.Finding{Cause: id, Warning: f.warns}
			cell.Verdict, cell.Findings = diagnose.Fail, append(cell.Findings, finding)
		}
	}
	if f.after != nil {
		f.after()
	}
	return cell
}

func explore(ctx context.Context, t *testing.T, harness *fake, shard, shards int) *Search {
	t.Helper()
	uses, err := reads.Analyse(map[string]string{"templates/a.yaml": `{{ .Values.port }}{{ .Values.adminPort }}{{ .Values.a }}{{ .Values.b }}
		{{ .Values.c }}{{ .Values.rbac }}{{ if .Values.tls }}{{ .Values.secret }}{{ .Values.tlsPort }}{{ end }}`}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defaults := map[string]any{
		"port": 80.0, "adminPort": 81.0, "a": false, "b": false, "c": false, "rbac": true, "tls": false, "secret": "",
	}
	s := &Search{Chart: setting.Chart{Defaults: defaults, Uses: uses}, Harness: harness, Pods: !harness.podless, Progress: func(string) {}}
	var own []setting.Setting
	own, s.Others = setting.Shard(s.Chart.Candidates(), shard, shards)
	if err := s.Screen(ctx, own); err != nil {
		t.Fatal(err)
	}
	s.Try(ctx, "install", harness.Run(ctx, nil))
	return s
}

func found(s *Search) (all []string) {
	for _, f := range s.Found {
		decision := diagnose.Decide(diagnose.Outcome{Findings: f.Findings}, diagnose.Policy{Partial: true})
		all = append(all, fmt.Sprint(f.Values, " ", decision.Verdict, " ", f.Findings[0].Cause))
	}
	slices.Sort(all)
	return all
}

func TestWhoseAFailureIs(t *testing.T) {
	for name, test := range map[string]struct {
		causes map[string]string
		want   string
	}{
		"a healthy chart":    {nil, ""},
		"a port":             {map[string]string{"port=10080": cause.Crashloop}, "port=10080 fail crashloop"},
		"the defaults' own":  {map[string]string{"": cause.Crashloop}, ""},
		"an absent image":    {map[string]string{"a=true": cause.ImageMissing}, ""},
		"another's CRD":      {map[string]string{"a=true": cause.RuntimeAPIUnserved}, ""},
		"a switch and blank": {map[string]string{"tls=true": cause.Crashloop}, "tls=true partial crashloop"},
		"a switch's Service": {map[string]string{"tls=true": cause.DanglingService}, "tls=true fail dangling-service"},
		"a part turned off":  {map[string]string{"rbac=false": cause.RBACDenied}, "rbac=false partial rbac-denied"},
		"two together":       {map[string]string{"a=true c=true": cause.Crashloop}, "a=true, c=true partial crashloop"},
		"two in one group": {
			map[string]string{"a=true": cause.Crashloop, "c=true": cause.NotReady}, "a=true fail crashloop; c=true fail not-ready",
		},
	} {
		if got := strings.Join(found(explore(t.Context(), t, &fake{causes: test.causes}, 1, 1)), "; "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestCompatibleSettingsShareACell(t *testing.T) {
	if s := explore(t.Context(), t, &fake{}, 1, 1); s.Tally.Rendered != 7 || s.Tally.Cells != 3 {
		t.Errorf("want the ports, the switches that go on and the one that goes off, and got %+v", s.Tally)
	}
}

func TestWithoutPodsOnlyWhatNoDryRunHasSeenGetsACell(t *testing.T) {
	for cells, custom := range [][]string{nil, {"Deployment a"}} {
		if s := explore(t.Context(), t, &fake{podless: true, custom: custom}, 1, 1); s.Tally.Cells != cells {
			t.Errorf("with the custom resources %q: %+v", custom, s.Tally)
		}
	}
}

func TestShardsFindEachDefectOnce(t *testing.T) {
	causes := map[string]string{"port=10080": cause.Crashloop, "b=true": cause.NotReady, "c=true": cause.RBACDenied}
	var got []string
	for shard := 1; shard <= 3; shard++ {
		got = append(got, found(explore(t.Context(), t, &fake{causes: causes}, shard, 3))...)
	}
	slices.Sort(got)
	if want := found(explore(t.Context(), t, &fake{causes: causes}, 1, 1)); len(want) != 3 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatTheBudgetLeavesIsListed(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	harness := &fake{}
	harness.after = func() {
		if harness.runs == 2 { // the defaults and the ports
			cancel()
		}
	}
	want := []string{"install: not reached for 5 settings (a, b, c, tls, rbac)"}
	if got := explore(ctx, t, harness, 1, 1).Tally.Gaps(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAWarningThatWasNotTracedIsLeftOut(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	harness := &fake{causes: map[string]string{"b=true": cause.DanglingService}, warns: true}
	harness.after = func() {
		if harness.runs == 3 { // the switches that go on
			cancel()
		}
	}
	if s := explore(ctx, t, harness, 1, 1); len(s.Found) > 0 || len(s.Tally.NotReached) != 5 {
		t.Errorf("got %q and %+v", found(s), s.Tally)
	}
}

func TestAWordThatThisKindOfObjectDoesNotTakeIsDoubted(t *testing.T) {
	for to, doubted := range map[any]bool{"Recreate": true, true: false} {
		s := suspect{setting.Values{{Path: reads.Path{"strategy"}, To: to, Choice: true}}, Symptom{Unsupported: true}}
		if got := s.doubt(); (got != "") != doubted {
			t.Errorf("%v: got %q", to, got)
		}
	}
}

func TestWhatNoFurtherValueWouldMendIsNotDoubted(t *testing.T) {
	r := round{Search: explore(t.Context(), t, &fake{}, 1, 1)}
	replicas := setting.Trial{Kind: setting.Replicas, Values: setting.Values{{Path: reads.Path{"replicas"}, To: 2}}}
	switched := setting.Trial{Kind: setting.On, Values: setting.Values{{Path: reads.Path{"a"}, To: true, Choice: true}}, NewImage: true}
	for name, test := range map[string]struct {
		trial   setting.Trial
		finding diagnose.Finding
		doubted bool
	}{
		"a second replica crashes":   {replicas, diagnose.Finding{Cause: cause.Crashloop}, true},
		"in the network of one node": {replicas, diagnose.Finding{Cause: cause.Crashloop, Details: []string{diagnose.SharedHostNetwork}}, false},
		"a switch's program crashes": {switched, diagnose.Finding{Cause: cause.Crashloop}, true},
		"its object lacks a field":   {switched, diagnose.Finding{Cause: cause.FieldRejected, Details: []string{"a FieldValueRequired"}}, false},
	} {
		if got := r.doubt(t.Context(), test.trial, test.finding); (got != "") != test.doubted {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnItemThatSaysLessThanTheDefaultIsDoubted(t *testing.T) {
	s := suspect{setting.Values{{Path: reads.Path{"pools"}, To: []any{}, Partial: true}}, Symptom{NilPointer: true}}
	if s.doubt() == "" {
		t.Error("want a doubt")
	}
}

// A sidecar is a chart whose switch a adds a Service for a port that its switch b gives to the pods.
type sidecar struct {
	fake
	port string
}

func (s *sidecar) Inspect(ctx context.Context, values setting.Values, assumed Assumption) (Render, error) {
	render, err := s.fake.Inspect(ctx, values, assumed)
	if slices.Contains(values.Strings(), "a=true") {
		render.Objects["Service a"] = map[string]string{".kind": "Service"}
	} else {
		delete(render.Objects["Deployment a"], ".spec.port")
	}
	if slices.Contains(values.Strings(), "b=true") {
		render.Objects["Deployment a"][".spec.containers[b].ports["+s.port+"].containerPort"] = "9121"
	}
	return render, err
}

func (s *sidecar) Run(_ context.Context, values setting.Values) Result {
	opened := slices.Contains(values.Strings(), "b=true") && s.port == "metrics"
	if opened || !slices.Contains(values.Strings(), "a=true") {
		return Result{Verdict: diagnose.Pass}
	}
	return Result{Verdict: diagnose.Fail, Findings: []diagnose.Finding{{Cause: cause.DanglingService, Details: []string{"metrics"}}}}
}

func TestAPortThatAnotherSwitchOpensIsDoubted(t *testing.T) {
	for port, want := range map[string]string{"metrics": "a=true partial dangling-service", "admin": "a=true fail dangling-service"} {
		uses, err := reads.Analyse(map[string]string{"templates/a.yaml": "{{ if .Values.a }}{{ .Values.port }}{{ end }}{{ .Values.b }}"}, nil)
		chart := setting.Chart{Defaults: map[string]any{"a": false, "b": false, "port": 80.0}, Uses: uses}
		s := &Search{Chart: chart, Harness: &sidecar{port: port}, Progress: func(string) {}}
		if err = errors.Join(err, s.Screen(t.Context(), chart.Candidates())); err != nil {
			t.Fatal(err)
		}
		s.Try(t.Context(), "install", Result{Verdict: diagnose.Pass})
		if got := strings.Join(found(s), "; "); got != want {
			t.Errorf("with the port %s: got %q", port, got)
		}
	}
}
