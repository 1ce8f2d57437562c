package probe

import (
	"errors"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	metadatafake "k8s.io/client-go/metadata/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

func TestAKindThatCannotBeListedIsNotSaidToHaveNoLeftovers(t *testing.T) {
	s := clustertest.Simulate(t, spec.Capabilities{spec.RunsPods})
	s.Metadata.(*metadatafake.FakeMetadataClient).PrependReactor("list", "apiservices", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, errors.New("no answer")
	})
	c := &Check{trial: &trial.Trial{Cluster: s.Cluster}, tried: map[string]time.Time{}}
	if err := c.findLeftovers(t.Context(), &evidence.Evidence{}); err != nil {
		t.Fatal(err)
	}
	c.trial.Update(func(e *evidence.Evidence) {
		if len(e.Omissions) != 1 || e.Omissions[0].What != "leftovers in apiservices.apiregistration.k8s.io" {
			t.Errorf("not exercised: %v", e.Omissions)
		}
	})
}
