package setting

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/explore/reads"
)

func chartOf(t *testing.T, defaults, template string) Chart {
	t.Helper()
	uses, err := reads.Analyse(map[string]string{"templates/a.yaml": template}, nil)
	c := Chart{Uses: uses}
	if err != nil || json.Unmarshal([]byte(defaults), &c.Defaults) != nil {
		t.Fatal("a mistake in the test's chart", err)
	}
	return c
}

func value(path string, to any) Value {
	_, isSwitch := to.(bool)
	return Value{Path: strings.Split(path, "."), To: to, Choice: isSwitch}
}

func TestCandidatesInOrder(t *testing.T) {
	c := chartOf(t, `{"on": true, "given": false, "mode": "a", "level": "info", "replicas": 1, "nameOverride": "", "resources": {},
		"service": {"port": 80, "targetPort": 8080}, "config": {"debug": false}, "metrics": {"enabled": false, "port": 9090}}`,
		`{{ .Values.on }}{{ .Values.given }}{{ eq .Values.mode "b" }}{{ .Values.level }}{{ .Values.replicas }}{{ .Values.nameOverride }}
		{{ toYaml .Values.resources }}{{ .Values.service.port }}{{ .Values.service.targetPort }}{{ toYaml .Values.config }}
		{{ if .Values.metrics.enabled }}{{ .Values.metrics.port }}{{ end }}`)
	c.Given = map[string]any{"given": false}
	c.Schema = []byte(`{"properties": {"level": {"$ref": "#/$defs/level"}}, "$defs": {"level": {"enum": ["info", "debug"]}}}`)
	var got []string
	for _, s := range c.Candidates() {
		got = append(got, slices.Concat(append(s.Unlocks, s.Spellings[0])...).String())
	}
	want := []string{
		"metrics.enabled=true, metrics.port=19090", "service.port=10080", "nameOverride=trial",
		`resources.requests={"cpu":"10m","memory":"32Mi"}`, "replicas=2", "level=debug", "mode=b", "metrics.enabled=true", "on=false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNamesThatHaveDefaultsAreVaried(t *testing.T) {
	c := chartOf(t, `{"namespaceOverride": "", "serviceAccount": {"name": "a"}, "b": {"serviceAccount": {"create": false, "name": "b"}}}`,
		`{{ .Values.namespaceOverride }}{{ .Values.serviceAccount.name }}{{ .Values.b.serviceAccount.name }}`)
	var got []string
	for _, s := range c.Candidates() {
		got = append(got, s.Path.String())
	}
	if !slices.Equal(got, []string{"namespaceOverride", "serviceAccount.name"}) {
		t.Errorf("got %q", got)
	}
}

func TestEveryEntryFitsAValueWithNoDefault(t *testing.T) {
	for _, e := range entries {
		if got := e.fitting(reads.Path{"a"}, nil, nil); len(got) != len(e.spellings) {
			t.Errorf("%s has %d of %d spellings", e.key, len(got), len(e.spellings))
		}
	}
}

func TestAnEntryHasTheShapeThatTheChartReads(t *testing.T) {
	c := chartOf(t, `{"env": {}, "extraVolumes": []}`, `{{ toYaml .Values.env }}{{ range .Values.extraVolumes }}{{ .claim }}{{ end }}`)
	all := c.Candidates()
	if len(all) != 1 || len(all[0].Spellings[0][0].Path) != 2 {
		t.Errorf("want env alone, first as a mapping, and got %v", all)
	}
}

func TestSet(t *testing.T) {
	args, ok := Values{value("a.b", 1), {Path: reads.Path{"x.y"}, To: []any{map[string]any{"name": "n"}}}}.Set()
	if got := strings.Join(args, ","); !ok || got != `a.b=1,x\.y[0].name=n` {
		t.Errorf("got %s, %v", got, ok)
	}
	if _, ok := (Values{value("a", "true")}).Set(); ok {
		t.Error("--set would read the string as a switch")
	}
}

func TestShrinkLeavesOnlyWhatIsNeeded(t *testing.T) {
	var all Values
	for _, key := range strings.Split("abcdefghijk", "") {
		all = append(all, value(key, 1))
	}
	for i, a := range all {
		for _, b := range all[i:] {
			want := Values{a}.With(b)
			if got := all.Shrink(func(vs Values) bool { return vs.Has(want...) }); got.String() != want.String() {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestGroupsKeepApartWhatCouldHideAnother(t *testing.T) {
	touches := Effect{Changed: map[Place]string{{"Deployment a", ".spec"}: "1"}}
	var got []string
	for _, g := range Groups([]Trial{
		{Kind: On, Values: Values{value("metrics", true)}, Effect: touches},
		{Kind: On, Values: Values{value("stateful", true)}, Effect: Effect{Removed: []string{"Deployment a"}}},
		{Kind: On, Values: Values{value("tls", true)}},
		{Kind: Port, Values: Values{value("port", 10080)}},
		{Kind: Port, Values: Values{value("listenPort", 10080)}},
		{Kind: Port, Values: Values{value("adminPort", 19000)}},
	}) {
		got = append(got, g.Values().String())
	}
	if want := []string{"port=10080, adminPort=19000", "listenPort=10080", "metrics=true, tls=true", "stateful=true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWithoutPodsANewNameSharesItsCell(t *testing.T) {
	renames := Trial{Kind: Name, Podless: true, Values: Values{value("nameOverride", "a")}, Effect: Effect{Removed: []string{"Pod a"}}}
	changes := Trial{Kind: On, Podless: true, Values: Values{value("tls", true)}, Effect: Effect{Changed: map[Place]string{{"Pod a", ".spec"}: "1"}}}
	if got := Groups([]Trial{renames, changes}); len(got) != 1 {
		t.Errorf("got %v", got)
	}
}

func TestCompareLeavesOutNoise(t *testing.T) {
	render := func(password string, replicas int) Objects {
		return Objects{"Secret a": Flatten(map[string]any{"password": password, "replicas": replicas})}
	}
	noise := Compare(render("x", 1), render("y", 1), Effect{})
	if !Compare(render("y", 1), render("z", 1), noise).None() || Compare(render("y", 1), render("z", 2), noise).None() {
		t.Error("only the replicas should count")
	}
}
