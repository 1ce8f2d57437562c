// Package clustertest builds a cluster from fakes, for the tests of the packages that use one.
package clustertest

import (
	"context"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/kubernetes/scheme"
	metadatafake "k8s.io/client-go/metadata/fake"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// New returns a cluster whose typed and dynamic clients each start with the objects, and the Fake behind its interfaces.
// Served, Mirror and the objects of the metadata client are for the test to fill in.
func New(capabilities spec.Capabilities, objects ...runtime.Object) (*cluster.Cluster, *Fake) {
	f := &Fake{}
	c := &cluster.Cluster{
		Capabilities: capabilities,
		Client:       fake.NewClientset(objects...),
		Dynamic:      dynamicfake.NewSimpleDynamicClient(scheme.Scheme, objects...),
		Metadata:     metadatafake.NewSimpleMetadataClient(metadatafake.NewTestScheme()),
		APIServer:    f,
	}
	if c.Can(spec.NodeAccess) {
		c.Nodes = f
	}
	if !c.Can(spec.RunsPods) {
		c.WebhookSwitch = f
	}
	if !c.Can(spec.Disposable) {
		c.Ownership = f
	}
	return c, f
}

// A Fake implements the interfaces of a cluster. Its fields are what it answers with, and what has been done to it.
// To change a method, embed the Fake in a type of the test's own.
type Fake struct {
	sync.Mutex
	// Listeners maps each "ip:port" that answers to the server's side of a connection. Any other address refuses.
	Listeners map[string]func(net.Conn)
	// Containers has the processes of each container, by its ID.
	Containers map[string]cluster.Processes
	// Blocked has each "ip:port" that does not answer at all.
	Blocked  []string
	Restarts int
	Images   []string
	Webhooks bool
}

func (f *Fake) locked(do func()) {
	f.Lock()
	defer f.Unlock()
	do()
}

func address(ip string, port int32) string { return net.JoinHostPort(ip, strconv.Itoa(int(port))) }

// Ping succeeds.
func (*Fake) Ping(context.Context) error { return nil }

// WebhookCalls knows of none.
func (*Fake) WebhookCalls(context.Context) (map[cluster.Webhook]float64, error) { return nil, nil }

// FailedOpen knows of none.
func (*Fake) FailedOpen(context.Context, time.Time) (map[string]string, error) { return nil, nil }

// Dial goes by Blocked and Listeners.
func (f *Fake) Dial(_ context.Context, ip string, port int32) (net.Conn, error) {
	f.Lock()
	defer f.Unlock()
	to := address(ip, port)
	switch {
	case slices.Contains(f.Blocked, to):
		return nil, &cluster.ConnectError{Address: to, Reason: "no answer", Hung: true}
	case f.Listeners[to] == nil:
		return nil, &cluster.ConnectError{Address: to, Reason: "connection refused"}
	}
	client, server := net.Pipe()
	go f.Listeners[to](server)
	return client, nil
}

// Inspect returns a copy of Containers.
func (f *Fake) Inspect(context.Context, string, []string) (found map[string]cluster.Processes, _ error) {
	f.locked(func() { found = maps.Clone(f.Containers) })
	return found, nil
}

// Block adds to Blocked.
func (f *Fake) Block(_ context.Context, ip string, port int32) (func(context.Context) error, error) {
	f.locked(func() { f.Blocked = append(f.Blocked, address(ip, port)) })
	return func(context.Context) error {
		f.locked(func() { f.Blocked = lists.Without(f.Blocked, []string{address(ip, port)}) })
		return nil
	}, nil
}

// RestartAPIServer counts in Restarts.
func (f *Fake) RestartAPIServer(context.Context) error {
	f.locked(func() { f.Restarts++ })
	return nil
}

// Reboot counts in Restarts.
func (f *Fake) Reboot(ctx context.Context) error { return f.RestartAPIServer(ctx) }

// HasImage looks in Images.
func (f *Fake) HasImage(ref string) (has bool) {
	f.locked(func() { has = slices.Contains(f.Images, ref) })
	return has
}

// ForgetImage removes from Images.
func (f *Fake) ForgetImage(_ context.Context, ref string) error {
	f.locked(func() { f.Images = lists.Without(f.Images, []string{ref}) })
	return nil
}

// CallWebhooks sets Webhooks.
func (f *Fake) CallWebhooks(_ context.Context, on bool) error {
	f.locked(func() { f.Webhooks = on })
	return nil
}

// CallsWebhooks returns Webhooks.
func (f *Fake) CallsWebhooks() (on bool) {
	f.locked(func() { on = f.Webhooks })
	return on
}

// Made knows of no object.
func (*Fake) Made(types.UID) bool { return false }

// CheckOwn takes each object for the user's.
func (*Fake) CheckOwn(context.Context, cluster.Item) error { return cluster.ErrForeign }

// Refused returns nil, since the fake clients refuse nothing.
func (*Fake) Refused() error { return nil }
