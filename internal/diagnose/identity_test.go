package diagnose

import (
	"reflect"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
)

func identityOf(f Finding) evidence.Identity {
	return f.Identity(func(text string) string { return text })
}

func TestIdentityLeavesOutOnlyWhatVaries(t *testing.T) {
	for _, tc := range []struct {
		a, b string
		same bool
	}{
		{"at (c/templates/a.yaml:1:3): set foo", "at (c/templates/a.yaml:12:3): set foo", true},
		{"yaml: line 3: no kind", "yaml: line 40: no kind", true},
		{`parsing "/one/a.yaml": no kind`, `parsing "/two/a.yaml": no kind`, true},
		{`pods "web-7d4b9-x2x5k" is forbidden: hostPath`, `pods "web-5f6c7-bq9zt" is forbidden: hostPath`, true},
		{"dial 10.0.0.1:443 after 1m2.5s", "dial 10.96.3.7:443 after 300ms", true},
		{"at (c/templates/a.yaml:1:3): set foo", "at (c/templates/a.yaml:1:3): set bar", false},
		{`parsing "/one/a.yaml": no kind`, `parsing "/one/b.yaml": no kind`, false},
		{`serviceaccount "web-smtps" not found`, `serviceaccount "web-pgsql" not found`, false},
		{"ports[0]: Required", "ports[1]: Required", false},
		{"label a.example/x", "label b.example/x", false},
	} {
		a := identityOf(Finding{Evidence: []Line{{"error", tc.a}}})
		b := identityOf(Finding{Evidence: []Line{{"error", tc.b}}})
		if reflect.DeepEqual(a, b) != tc.same {
			t.Errorf("%q and %q have the identities %q and %q", tc.a, tc.b, a, b)
		}
	}
}

func TestIdentityIsMaskedBeforeItIsAbridged(t *testing.T) {
	const secret = "canary@10.0.0.1"
	id := Finding{Details: []string{secret}}.Identity(strings.NewReplacer(secret, "[redacted]").Replace)
	if id.Details[0] != "[redacted]" {
		t.Errorf("got %q", id)
	}
}

func TestACommandIsKnownByItsWholeLineAndItsTurn(t *testing.T) {
	of := func(command string, repeats int) evidence.Identity {
		return identityOf(failedCommand(evidence.Test{Program: "make", Command: command, Repeats: repeats, Error: "exit status 2"}))
	}
	if smoke := of("make smoke", 0); !smoke.Within(of("make smoke", 0)) || smoke.Within(of("make late", 0)) || smoke.Within(of("make smoke", 1)) {
		t.Errorf("got %q", smoke)
	}
}

func TestOnlyTheClusterSaysThatANameIsGenerated(t *testing.T) {
	for prefix, want := range map[string]string{"": "Job a/run-x2x5k", "run-": "Job a/run-*"} {
		job := evidence.Ref{Kind: "Job", Namespace: "a", Name: "run-x2x5k"}
		j := &judgement{Evidence: &evidence.Evidence{NamePrefixes: map[string]string{job.String(): prefix}}}
		f := Finding{Object: job}
		j.settle(&f)
		if got := identityOf(f).Objects[0]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRefusedFieldsMayComeInAnyOrder(t *testing.T) {
	of := func(objections string) evidence.Identity {
		j := &judgement{Evidence: healthy()}
		f, _ := j.refused(evidence.Ref{Kind: "Widget", Name: "w"}, "failed to create typed patch object: errors:\n"+objections)
		return identityOf(f)
	}
	const a, b = "  .spec.a: expected boolean, got string\n", "  .spec.b: field not declared in schema\n"
	if !reflect.DeepEqual(of(a+b), of(b+a)) || of(a+b).Within(of(a)) {
		t.Errorf("got %q and %q", of(a+b), of(b+a))
	}
}
