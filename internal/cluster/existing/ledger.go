package existing

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
)

// A ledger lists the objects that were created through one connection, by the UIDs in the API server's replies.
// It is the only ground on which anything is removed from a user's cluster.
type ledger struct {
	mu   sync.Mutex
	made []types.UID
	// writing is held for reading during each write, so that taking it waits for their replies.
	writing sync.RWMutex
}

type ledgerTransport struct {
	*ledger
	next http.RoundTripper
}

func (l *ledger) wrap(next http.RoundTripper) http.RoundTripper { return ledgerTransport{l, next} }

func (t ledgerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || request.Method == http.MethodDelete || request.URL.Query().Has("dryRun") {
		return t.next.RoundTrip(request)
	}
	t.writing.RLock()
	defer t.writing.RUnlock()
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	// A write that was cut off might still create its object.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), retry.DeleteTimeout)
	defer cancel()
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if err := cmp.Or(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	var created metav1.PartialObjectMetadata
	if response.StatusCode == http.StatusCreated && json.Unmarshal(body, &created) == nil && created.UID != "" {
		t.Adopt(created.UID)
	}
	return response, nil
}

func (l *ledger) Made(uid types.UID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Contains(l.made, uid)
}

func (l *ledger) Adopt(uid types.UID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.made = append(l.made, uid)
}

// empty waits for the writes that are under way, and reports whether nothing was created.
func (l *ledger) empty() bool {
	l.writing.Lock()
	defer l.writing.Unlock()
	return len(l.made) == 0
}

// own lists what is in the ledger, and what goes with a namespace or a CRD that is.
func (l *ledger) own(now cluster.Inventory) (own []cluster.Item) {
	namespaces, crds := map[string]bool{}, map[string]bool{}
	for uid, item := range now {
		switch item.Kind {
		case "Namespace":
			namespaces[item.Name] = l.Made(uid)
		case "CustomResourceDefinition":
			crds[item.Name] = l.Made(uid)
		}
	}
	for uid, item := range now {
		if l.Made(uid) || namespaces[item.Namespace] || crds[item.Resource.GroupResource().String()] {
			own = append(own, item)
		}
	}
	return own
}
