package run

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestACellThatNeverStartsLeaksNoValue(t *testing.T) {
	const canary = "canary-9Xk4"
	o := Options{Selection: spec.Selection{Sources: []string{"../../fixtures/sample/chart"}, Kubernetes: "1.34", Set: []string{"auth.password=" + canary}}}
	cells, err := o.Plan()
	if err != nil {
		t.Fatal(err)
	}
	l := &lab{options: o, noPool: errors.New("no engine")}
	result := l.runCell(t.Context(), cells[0], "", func(string) {})
	if result.Verdict != report.Error || !strings.Contains(result.Again, "auth.password=[redacted]") || strings.Contains(fmt.Sprint(result), canary) {
		t.Errorf("got %+v", result)
	}
}
