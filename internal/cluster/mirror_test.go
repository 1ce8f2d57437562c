package cluster

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kind/pkg/cluster/nodes"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/seatrial/seatrial/internal/images"
)

// A cannedNode answers the command that holds its question, and any other with nothing.
type cannedNode struct {
	nodes.Node
	question, answer string
}

func (n cannedNode) CommandContext(ctx context.Context, _ string, args ...string) kindexec.Cmd {
	if strings.Contains(strings.Join(args, " "), n.question) {
		return kindexec.CommandContext(ctx, "echo", n.answer)
	}
	return kindexec.CommandContext(ctx, "true")
}

func TestTheMirrorAnswersOnlyThoseWhoKnowItsPath(t *testing.T) {
	store, err := images.Open(images.Options{CacheDir: t.TempDir(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	address, err := newMirrorAddress(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	another, err := newMirrorAddress(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{engine: &engine{}, Mirror: store.Mirror(), nodes: []nodes.Node{cannedNode{question: "host.docker.internal", answer: "192.0.2.2"}}}
	if err := c.serveMirror(t.Context(), address); err != nil {
		t.Fatal(err)
	}
	defer c.disconnect()
	for prefix, want := range map[string]int{"/" + address.secret: http.StatusOK, "": http.StatusNotFound, "/" + another.secret: http.StatusNotFound} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d%s/v2/", address.port, prefix), nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("%s/v2/ gives %d, want %d", prefix, response.StatusCode, want)
		}
	}
}

func TestTheMirrorListensOnlyOnTheBridgeIfThereIsOne(t *testing.T) {
	addresses := []string{"198.51.100.7", "192.0.2.1"}
	c := &Cluster{engine: &engine{}, nodes: []nodes.Node{cannedNode{question: "route show", answer: "default via 192.0.2.1 dev eth0"}}}
	if got := c.routes(t.Context(), addresses); !slices.Equal(got, []route{{"192.0.2.1", "192.0.2.1"}}) {
		t.Errorf("the routes are %v", got)
	}
}
