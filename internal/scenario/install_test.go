package scenario

import (
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
)

func TestFormerNames(t *testing.T) {
	render := func(names ...string) (r install.Render) {
		for _, name := range names {
			r.Documents = append(r.Documents, install.Document{Document: evidence.Document{Ref: evidence.Ref{Name: name}}})
		}
		return r
	}
	got := formerNames("mine-system", render("mine-webhook", "shared", "mine-webhook"), "elsewhere", render("trial-webhook", "shared"))
	if diff := gocmp.Diff([]string{"mine-system", "mine-webhook"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := formerNames("kube-system", render(), "elsewhere", render()); len(got) > 0 {
		t.Errorf("%v is there under any name", got)
	}
}
