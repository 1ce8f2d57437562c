package cluster

import (
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestANamespaceIsFinalizedOnlyBeforeItsControllerTurnsToIt(t *testing.T) {
	kind := spec.Capabilities{spec.RunsPods, spec.Disposable}
	for name, test := range map[string]struct {
		can spec.Capabilities
		// deleted is how long ago the purge has deleted each namespace of that name. The last is the present one.
		deleted             []time.Duration
		slow                time.Duration
		occupied            bool
		finalized, spoilsIt bool
	}{
		"at once":                         {can: kind, deleted: []time.Duration{time.Second}, finalized: true},
		"with objects still in it":        {can: kind, deleted: []time.Duration{time.Second}, occupied: true},
		"too late":                        {can: kind, deleted: []time.Duration{4 * time.Second}},
		"deleted by the cell":             {can: kind},
		"soon after another of that name": {can: kind, deleted: []time.Duration{4 * time.Second, 0}},
		"by a request that is overtaken":  {can: kind, deleted: []time.Duration{0}, slow: 3 * time.Second, finalized: true, spoilsIt: true},
		"with no controller":              {can: spec.Capabilities{spec.Disposable}, finalized: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var requests []string
				c := &Cluster{Capabilities: test.can}
				err := c.Connect(&rest.Config{Host: "http://cluster.test", Transport: answer(func(r *http.Request) {
					requests = append(requests, path.Base(r.URL.Path))
					time.Sleep(test.slow)
				})})
				namespace := Item{Kind: "Namespace", ObjectMeta: metav1.ObjectMeta{Name: "n", UID: "n", DeletionTimestamp: new(metav1.Now())}}
				for _, ago := range test.deleted {
					c.deletions.begin(namespace)
					time.Sleep(ago)
				}
				err = errors.Join(err, c.deleteNamespace(t.Context(), namespace, test.occupied))
				if slices.Equal(requests, []string{"events", "finalize"}) != test.finalized || retry.IsPermanent(err) != test.spoilsIt {
					t.Errorf("the requests were %v: %v", requests, err)
				}
			})
		})
	}
}

func TestWebhooksAreGoneBeforeAnythingElseIsDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var webhooks, early atomic.Int32
		c := &Cluster{}
		err := c.Connect(&rest.Config{Host: "http://cluster.test", Transport: answer(func(r *http.Request) {
			if strings.Contains(r.URL.Path, "webhook") {
				time.Sleep(time.Second)
				webhooks.Add(1)
			} else if webhooks.Load() < 2 {
				early.Add(1)
			}
		})})
		item := func(group, resource, name string) Item {
			return Item{Resource: schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource}, ObjectMeta: metav1.ObjectMeta{Name: name}}
		}
		start := time.Now()
		err = errors.Join(err, c.deleteAll(t.Context(), []Item{
			item("", "secrets", "s"),
			item("admissionregistration.k8s.io", "validatingwebhookconfigurations", "a"),
			item("admissionregistration.k8s.io", "validatingwebhookconfigurations", "b"),
		}))
		if took := time.Since(start); err != nil || early.Load() > 0 || took != time.Second {
			t.Errorf("%d went too early, and all took %s: %v", early.Load(), took, err)
		}
	})
}

// answer is a transport that sees each request, and accepts it.
type answer func(*http.Request)

func (a answer) RoundTrip(r *http.Request) (*http.Response, error) {
	a(r)
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}
