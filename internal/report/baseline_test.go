package report

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
)

func TestAgainst(t *testing.T) {
	pass, crash := passed("mine", 30, "install"), failed(30, "crashloop", "Deployment a/web")
	patched, onAPI, stale, caused := crash, as(diagnose.Partial, pass), crash, failed(30, "image-missing", "Job a/init")
	patched.Kubernetes, onAPI.Provider, stale.Unmatched = "v1.30.9", "api", []string{"known: leftover"}
	caused.Findings[0].Consequences = crash.Findings
	stopped := failed(30, "test-failed", "Command make")
	stopped.Unfinished = true
	left := func(objects ...string) Cell {
		var pairs []string
		for _, o := range objects {
			pairs = append(pairs, "leftover", o)
		}
		return failed(30, pairs...)
	}
	for name, tc := range map[string]struct {
		before, now Cell
		want        string
		exit        int
	}{
		"a regression":             {pass, crash, "new crashloop", 1},
		"another patch":            {crash, patched, "standing crashloop", 0},
		"mended":                   {crash, pass, "fixed crashloop", 0},
		"another minor":            {failed(31, "crashloop", "Deployment a/web"), crash, "new crashloop", 1},
		"another object":           {failed(30, "crashloop", "Deployment a/api"), crash, "new crashloop, fixed crashloop", 1},
		"stopped before it":        {crash, stopped, "new test-failed", 1},
		"not judged before":        {as(diagnose.Error, crash), crash, "new crashloop", 1},
		"not judged now":           {crash, as(diagnose.Error, pass), "", 3},
		"not applicable now":       {crash, as(diagnose.NotApplicable, pass), "", 3},
		"less is checked now":      {crash, onAPI, "", 0},
		"now listed as known":      {crash, as(diagnose.Known, crash), "standing crashloop", 0},
		"known from the start":     {pass, as(diagnose.Known, crash), "", 0},
		"a known entry went stale": {as(diagnose.Known, crash), stale, "new , standing crashloop", 1},
		"failed with no finding":   {pass, failed(30), "new ", 1},
		"its root is mended":       {caused, crash, "fixed image-missing, standing crashloop", 0},
		"it is now a consequence":  {crash, caused, "new image-missing", 1},
		"a generated name":         {left("Pod a/web-7d4b9c8f6d-x2x5k"), generated("Pod a/web-", left("Pod a/web-5f6c7b-bq9zt")), "standing leftover", 0},
		"a name that looks so":     {left("Service a/web-pgsql"), left("Service a/web-smtps"), "new leftover, fixed leftover", 1},
		"one more that looks so":   {left("Service a/web-grpcs"), left("Service a/web-grpcs", "Service a/web-smtps"), "new leftover, standing leftover", 1},
	} {
		r := of(tc.now).Against(of(tc.before))
		var got []string
		for i, list := range [][]Failure{r.Baseline.New, r.Baseline.Fixed, r.Baseline.Standing} {
			for _, f := range list {
				got = append(got, []string{"new", "fixed", "standing"}[i]+" "+f.Cause)
			}
		}
		if got := strings.Join(got, ", "); got != tc.want || r.ExitCode() != tc.exit {
			t.Errorf("%s: got %q and exit status %d, want %q and %d", name, got, r.ExitCode(), tc.want, tc.exit)
		}
	}
}

// generated gives each finding of a cell the identity of an object whose name the cluster made up from a prefix.
func generated(prefix string, c Cell) Cell {
	for i, f := range c.Findings {
		if strings.HasPrefix(f.Object, prefix) {
			c.Findings[i].Identity.Objects = []string{prefix + "*"}
		}
	}
	return c
}

func TestIdentitiesDecideWhatStands(t *testing.T) {
	denied := func(rights ...string) Report {
		c := failed(30, "rbac-denied", "Deployment a/web")
		c.Findings[0].Identity = evidence.Identity{Objects: []string{"Deployment a/web"}, Details: rights}
		return of(c)
	}
	command := func(lastWords string) Report {
		c := failed(30, "test-failed", "Command make")
		c.Findings[0].Evidence = []string{"output: false", "output: " + lastWords}
		return of(c)
	}
	for name, tc := range map[string]struct {
		before, now Report
		want        [3]int // new, fixed, standing
	}{
		"the same":               {denied("get pods"), denied("get pods"), [3]int{0, 0, 1}},
		"another detail":         {denied("get pods"), denied("list nodes"), [3]int{1, 1, 0}},
		"one more":               {denied("get pods"), denied("get pods", "list nodes"), [3]int{1, 0, 0}},
		"partly mended":          {denied("get pods", "list nodes"), denied("get pods"), [3]int{0, 0, 1}},
		"no detail now":          {denied("get pods"), denied(), [3]int{1, 1, 0}},
		"a stored baseline":      {of(failed(30, "rbac-denied", "Deployment a/web")), denied("get pods"), [3]int{0, 0, 1}},
		"a stored other command": {command("[Makefile:4: late] Error 1"), command("[Makefile:2: smoke] Error 1"), [3]int{1, 1, 0}},
		"a stored command":       {command("[Makefile:4: late] Error 1"), command("[Makefile:9: late] Error 1"), [3]int{0, 0, 1}},
	} {
		b := tc.now.Against(tc.before).Baseline
		if got := [3]int{len(b.New), len(b.Fixed), len(b.Standing)}; got != tc.want {
			t.Errorf("%s: got %v new, fixed and standing; want %v", name, got, tc.want)
		}
	}
}

func TestEveryOutputShowsTheChanges(t *testing.T) {
	before := of(generated("Pod a/x-", failed(30, "leftover", "Pod a/x-bbbbb")), generated("Pod a/x-", failed(31, "leftover", "Pod a/x-ccccc", "crashloop", "Job a/y")))
	r := of(generated("Pod a/x-", failed(30, "leftover", "Pod a/x-ddddd")), generated("Pod a/x-", failed(31, "leftover", "Pod a/x-fffff", "not-ready", "Job a/z"))).Against(before)
	wantIn(t, outputs(t, r), map[string][]string{
		"summary": {`Against the baseline: 1 new, 1 fixed, 1 standing.
  new       mine · 1.31 · install  not-ready  Job a/z
  fixed     mine · 1.31 · install  crashloop  Job a/y
  standing  mine · 1.30–1.31 · install  leftover  Pod a/x-*
`},
		"summary.md":  {"| new | not-ready |", "| fixed | crashloop |", "| standing | leftover |"},
		"index.html":  {">new</span>", ">fixed</span>", ">standing</span>"},
		"junit.xml":   {`failures="1" errors="0" skipped="1"`, `<skipped message="as in the baseline: leftover">`},
		"annotations": {"::error title=mine%3A not-ready::", "::warning title=mine%3A leftover::"},
	})
	wantIn(t, outputs(t, before.Against(before)), map[string][]string{"summary": {"No new failures in"}})
}

func wantIn(t *testing.T, outputs map[string]string, wants map[string][]string) {
	t.Helper()
	for name, list := range wants {
		for _, want := range list {
			if !strings.Contains(outputs[name], want) {
				t.Errorf("%s lacks %q:\n%s", name, want, outputs[name])
			}
		}
	}
}
