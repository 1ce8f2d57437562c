package spec

import "testing"

func TestException(t *testing.T) {
	for _, tc := range []struct {
		pattern, cause, object string
		want                   bool
	}{
		{"", "leftover", "anything", true},
		{"", "restarted", "anything", false},
		{"", "", "", false},
		{"Secret */mine-ca", "crashloop", "Secret ns/mine-ca", true},
		{"Secret */mine-ca", "leftover", "Secret ns/mine-ca-2", false},
		{"*mine*", "leftover", "Secret ns/mine-ca", true},
		{"Queue a.b", "leftover", "Queue axb", false},
	} {
		e := Exception{Causes: list("leftover crashloop"), Object: tc.pattern}
		equal(t, e.String()+" against "+tc.cause+" "+tc.object, e.Matches(tc.cause, tc.object), tc.want)
	}
	equal(t, "text", Exception{Cause: "leftover", Causes: list("crashloop"), Object: "Pod *"}.String(), "leftover, crashloop on Pod *")
}
