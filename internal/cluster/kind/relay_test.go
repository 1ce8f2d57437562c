package kind

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
)

// localNode runs its commands on this machine.
func localNode(t *testing.T) node {
	t.Helper()
	needs(t, "timeout")
	d := fakeDocker(t, `echo "$*" >>"$TMPDIR/calls"; until [ "$1" = local ]; do shift; done; shift; exec "$@"`)
	return node{d.engine, "local"}
}

// closedAddress returns one on the loopback that nothing listens on.
func closedAddress() string {
	server := httptest.NewServer(nil)
	defer server.Close()
	return server.Listener.Addr().String()
}

func TestAServerIsReachedInTheNodeThroughExec(t *testing.T) {
	needs(t, "systemd-socket-activate")
	needs(t, "curl")
	layer := strings.Repeat("layer", 1<<19)
	address := closedAddress()
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/layer" {
			_, _ = io.WriteString(w, layer)
		}
	})
	if err := localNode(t).serve(t.Context(), t.Context(), address, handler); err != nil {
		t.Fatal(err)
	}
	if attached := strings.Count(written("calls"), `exec 3<"$1/request"`); attached != 1 {
		t.Errorf("one connection took %d execs", attached)
	}
	var requests sync.WaitGroup
	for _, closeAfter := range []bool{false, true, false, true} {
		requests.Go(func() {
			client := http.Client{Transport: &http.Transport{DisableKeepAlives: closeAfter}}
			defer client.CloseIdleConnections()
			response, err := client.Get("http://" + address + "/layer")
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			if body, err := io.ReadAll(response.Body); err != nil || string(body) != layer {
				t.Errorf("got %d of %d bytes: %v", len(body), len(layer), err)
			}
		})
	}
	requests.Wait()
}

func TestAListenerThatCannotStartSaysWhy(t *testing.T) {
	needs(t, "systemd-socket-activate")
	err := localNode(t).serve(t.Context(), t.Context(), "127.0.0.1:no-port", http.NotFoundHandler())
	if err == nil || !strings.Contains(err.Error(), "the listener on local has ended: Failed") {
		t.Errorf("the error is %v", err)
	}
}

func TestDialTellsARefusal(t *testing.T) {
	address := netip.MustParseAddrPort(closedAddress())
	i := &instance{nodes: []node{localNode(t)}}
	_, err := i.Dial(t.Context(), address.Addr().String(), int32(address.Port()))
	if refused, ok := errors.AsType[*cluster.ConnectError](err); !ok || refused.Reason != "connection refused" || refused.Hung {
		t.Errorf("the error is %v", err)
	}
}

func TestTheAPIServerIsRelayedOnlyIfItsPortIsOutOfReach(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"gitVersion": "v1.34.1"}`)
	}))
	defer server.Close()
	for published, relayed := range map[string]bool{server.URL: false, "https://" + closedAddress(): true} {
		t.Run(published, func(t *testing.T) {
			i := &instance{nodes: []node{localNode(t)}, folder: folder.Folder{Path: t.TempDir()}}
			i.attached, i.detach = context.WithCancel(t.Context())
			_, i.apiServerPort, _ = net.SplitHostPort(server.Listener.Addr().String())
			i.cluster = &cluster.Cluster{Kubeconfig: i.folder.File(kubeconfigFile)}
			err := clientcmd.WriteToFile(api.Config{
				Clusters: map[string]*api.Cluster{"c": {Server: published, InsecureSkipTLSVerify: true}},
				Contexts: map[string]*api.Context{"c": {Cluster: "c"}}, CurrentContext: "c",
			}, i.cluster.Kubeconfig)
			if err := errors.Join(err, i.connect(t.Context()), i.cluster.ReadVersion()); err != nil {
				t.Fatal(err)
			}
			if (i.cluster.Config.Host != published) != relayed || i.cluster.Minor != 34 {
				t.Errorf("reached %s at %s", i.cluster.Version, i.cluster.Config.Host)
			}
			if err := i.Keep(); err != nil || i.cluster.Kubeconfig != i.folder.File(kubeconfigFile) {
				t.Errorf("a kept cluster has the kubeconfig %s: %v", i.cluster.Kubeconfig, err)
			}
		})
	}
}

func TestAKubeconfigWithoutAPortGetsThePublishedOne(t *testing.T) {
	d := fakeDocker(t, `[ "$*" = "port node 6443/tcp" ] && echo 127.0.0.1:40001`)
	for written, want := range map[string]string{"127.0.0.1:0": "127.0.0.1:40001", "127.0.0.1:": "127.0.0.1:40001", "10.0.1.7:6443": "10.0.1.7:6443"} {
		i := &instance{driver: d, nodes: []node{{d.engine, "node"}}, apiServerPort: "6443"}
		i.cluster = &cluster.Cluster{Kubeconfig: t.TempDir() + "/kubeconfig"}
		err := clientcmd.WriteToFile(api.Config{Clusters: map[string]*api.Cluster{"c": {Server: "https://" + written}}}, i.cluster.Kubeconfig)
		if err := errors.Join(err, i.correctPort(t.Context())); err != nil {
			t.Fatal(err)
		}
		if kept, err := clientcmd.LoadFromFile(i.cluster.Kubeconfig); err != nil || kept.Clusters["c"].Server != "https://"+want {
			t.Errorf("%s became %+v: %v", written, kept.Clusters["c"], err)
		}
	}
}
