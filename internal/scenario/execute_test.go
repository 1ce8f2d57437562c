package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

func TestEachDefectOfAnObjectIsKeptOnce(t *testing.T) {
	for steps, want := range map[string]string{
		"get, get": "[[get]]", "get, list": "[[get] [list]]", "get list, get": "[[get list]]", "get, get list": "[[get list]]",
	} {
		var x Execution
		for rights := range strings.SplitSeq(steps, ", ") {
			f := diagnose.Finding{
				Cause: cause.RBACDenied, Warning: true, Object: evidence.Ref{Kind: "Deployment", Name: "web"}, Details: strings.Fields(rights),
			}
			if err := x.keep(t.Context(), diagnose.Result{Findings: []diagnose.Finding{f, f}}); err != nil {
				t.Fatal(err)
			}
		}
		if got := fmt.Sprint(lists.Map(x.Findings, func(f diagnose.Finding) []string { return f.Details })); got != want {
			t.Errorf("%s: got %s, want %s", steps, got, want)
		}
	}
}
