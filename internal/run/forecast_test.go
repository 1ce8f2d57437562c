package run

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestARunThatCannotQualifySaysSoFirst(t *testing.T) {
	checkout(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
	for versions, part := range map[string]bool{"": false, "1.33-1.34": false, "1.34": true} {
		var warnings []string
		o := Options{
			Selection: spec.Selection{Profile: "release", Kubernetes: versions}, Provider: "api", APIBinaries: t.TempDir(),
			Offline: true, Parallel: 1, Out: t.TempDir(), Observer: faultyObserver{},
			Warn: func(message string) { warnings = append(warnings, message) },
		}
		cells, err := o.Plan()
		if err != nil {
			t.Fatal(err)
		}
		r, err := Cells(t.Context(), cells, o)
		said := strings.Join(warnings, "\n")
		if err != nil || r.Part != part || strings.Contains(said, "only a part") != part || !strings.Contains(said, "without nodes") {
			t.Errorf("--k8s %q: %v; it is a part: %t; it says %q", versions, err, r.Part, said)
		}
	}
}
