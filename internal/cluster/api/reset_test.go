package api

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	metadatafake "k8s.io/client-go/metadata/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/seatrial/seatrial/internal/cluster/clustertest"
)

func TestAResetThatOutlastsABootIsGivenUpAndNotTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const boot = 9 * time.Second
		d := driver{costs: new(resetCosts)}
		reset := func(objects string) (time.Duration, error) {
			s := clustertest.Simulate(t, Provider.Capabilities)
			s.Apply(objects)
			// No CRD ever goes.
			s.Metadata.(*metadatafake.FakeMetadataClient).PrependReactor("delete", "customresourcedefinitions",
				func(clienttesting.Action) (bool, runtime.Object, error) { return true, nil, nil })
			start := time.Now()
			err := (&instance{driver: d, cluster: s.Cluster, bootTook: boot}).Reset(t.Context())
			return time.Since(start), err
		}
		const crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.example.com}}"
		for _, want := range []time.Duration{boot, 0} {
			if took, err := reset(crd); took != want || !errors.Is(err, errNewIsCheaper) {
				t.Errorf("it took %s, want %s: %v", took, want, err)
			}
		}
		if _, err := reset("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}"); err != nil {
			t.Errorf("with fewer CRDs: %v", err)
		}
	})
}
