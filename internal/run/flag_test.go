package run

import (
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestTheAgainLineHasEachFlagThatCounts(t *testing.T) {
	checkout(t, "{}")
	o := Options{
		Selection: spec.Selection{
			Sources: []string{"./chart"}, Kubernetes: "1.34", Scenarios: []string{"install", "restart"}, Set: []string{"password=canary"},
		},
		Provider: "api", APIBinaries: "bin", NodeImage: "idle", Repeat: 2, Budget: time.Minute, Parallel: 3, Out: "out", Verbose: true,
	}
	cells, err := o.Plan()
	if err != nil {
		t.Fatal(err)
	}
	o.Selection.Shard = "2/3"
	l := &environment{options: o}
	const values, rest = " --set 'password=[redacted]'", " --provider api --api-binaries bin --repeat 2"
	r := l.newCellRun(cells[1], func(string) {})
	r.learnSecrets()
	for got, want := range map[string]string{
		r.again(): "seatrial run ./chart --k8s 1.34 --scenario restart" + values + rest,
		(&Session{environment: l}).Again(cells): "seatrial explore ./chart --k8s 1.34 --scenario install --scenario restart" +
			values + " --shard 2/3" + rest + " --budget 1m0s",
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
