package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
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
	ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), removeTimeout)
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
		t.add(created.UID)
	}
	return response, nil
}

// Made reports whether Seatrial has created an object. On a cluster of its own, that goes for all.
func (c *Cluster) Made(uid types.UID) bool {
	if !c.Borrowed {
		return true
	}
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	return slices.Contains(c.ledger.made, uid)
}

// Adopt has an object that the add-on's programs created removed with the rest.
func (c *Cluster) Adopt(uid types.UID) { c.ledger.add(uid) }

func (l *ledger) add(uid types.UID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.made = append(l.made, uid)
}

// own lists what is in the ledger, and what goes with a namespace or a CRD that is.
func (c *Cluster) own(now Inventory) []Item {
	containers := map[string]bool{}
	for uid, item := range now {
		if c.Made(uid) && (item.Kind == "Namespace" || item.Kind == "CustomResourceDefinition") {
			containers[item.Kind+" "+item.Name] = true
		}
	}
	var own []Item
	for uid, item := range now {
		item.orphaned = containers["CustomResourceDefinition "+item.Resource.GroupResource().String()]
		if c.Made(uid) || item.orphaned || containers["Namespace "+item.Namespace] {
			own = append(own, item)
		}
	}
	return own
}

// removeOwn deletes what a cell has created in a borrowed cluster, and waits until it is gone.
func (c *Cluster) removeOwn() error {
	c.ledger.writing.Lock()
	empty := len(c.ledger.made) == 0
	c.ledger.writing.Unlock()
	if empty {
		return nil
	}
	err := within(context.Background(), removeTimeout, func(ctx context.Context) error {
		return until(ctx, func(ctx context.Context) error {
			now, err := c.Inventory(ctx)
			if err != nil {
				return err
			}
			if own := c.own(now); len(own) > 0 {
				return c.destroyUntilGone(ctx, own, c.own)
			}
			return nil
		})
	})
	if err != nil {
		return fmt.Errorf("not all that Seatrial created in the cluster could be removed: %w", err)
	}
	return nil
}
