package images

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// pullProbe returns the configuration and the layers of the probe for arch.
func pullProbe(t *testing.T, n node, arch string) (config *v1.ConfigFile, layers [][]byte) {
	must(n.pull(Probe))
	top := must(v1.NewHash(must(n.Resolve(t.Context(), Probe)).Digest))
	for _, child := range must(parseManifest(must(n.get(Probe, "manifests", top)))).children {
		if child.Platform.Architecture != arch {
			continue
		}
		blobs := must(parseManifest(must(n.get(Probe, "manifests", child.Digest)))).blobs
		config = must(v1.ParseConfigFile(bytes.NewReader(must(n.get(Probe, "blobs", blobs[0].Digest)))))
		for _, digest := range config.RootFS.DiffIDs {
			layers = append(layers, must(n.get(Probe, "blobs", digest)))
		}
		return config, layers
	}
	t.Fatalf("no probe for %s", arch)
	return nil, nil
}

func TestProbeHasItsNodesProgramsForBothArchitectures(t *testing.T) {
	store, copies := newNode(t, Options{Offline: true}).store, 0
	for _, image := range []string{"old", "new", "old"} {
		n := nodeOf(t, store)
		n.Override(map[string]string{Probe: "./absent.tar"}, nil)
		n.SetNode(Node{Image: image, Exec: func(_ context.Context, w io.Writer, _ ...string) error {
			copies++
			_, err := io.WriteString(w, image)
			return err
		}})
		for _, arch := range []string{"amd64", "arm64"} {
			config, layers := pullProbe(t, n, arch)
			entry := must(tar.NewReader(bytes.NewReader(layers[0])).Next())
			if "/"+entry.Name != config.Config.Entrypoint[0] || entry.Mode != 0o755 || string(layers[1]) != image {
				t.Errorf("%s: the layers hold %+v and %q", arch, entry, layers[1])
			}
			if config.Architecture != arch || config.Config.User != "65532:65532" {
				t.Errorf("%s: got %+v", arch, config)
			}
		}
	}
	if copies != 2 {
		t.Errorf("two node images were copied from %d times", copies)
	}
}

func TestProbeResolvesWithoutANodeAndABrokenNodeIsTrouble(t *testing.T) {
	n := newNode(t, Options{Offline: true})
	check(t, n.Prefetch(t.Context(), Probe))
	n.SetNode(Node{Image: "broken", Exec: func(context.Context, io.Writer, ...string) error { return errors.New("no tar") }})
	_, err := n.pull(Probe)
	wantError(t, err, "status 502")
	if got := n.Troubles(); len(got) != 1 || !strings.Contains(got[0], "from the node: no tar") {
		t.Errorf("got troubles %q", got)
	}
}

func TestProbeSendsRequest(t *testing.T) {
	for container, want := range map[string]bool{
		`{"image": "` + Probe + `", "args": ["tcp", "app:80"]}`: true,
		`{"image": "` + Probe + `", "args": ["--verbose"]}`:     false,
		`{"image": "` + Probe + `"}`:                            false,
		`{"image": "other", "args": ["http"]}`:                  false,
	} {
		var pod map[string]any
		check(t, json.Unmarshal([]byte(`{"spec": {"containers": [{}, `+container+`]}}`), &pod))
		if got := ProbeSendsRequest(pod); got != want {
			t.Errorf("%s: got %v", container, got)
		}
	}
}

func TestProbeRequests(t *testing.T) {
	if err := exec.CommandContext(t.Context(), "bash", "-c", "((BASH_VERSINFO > 3)) && curl --version").Run(); err != nil {
		t.Skip("the probe needs bash 4 and curl, as a node has them")
	}
	var tries atomic.Int64
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/absent" || r.URL.Path == "/late" && tries.Add(1) == 1 {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, "\x00host %s\nuri %s\n", r.Host, r.RequestURI)
		if r.TLS != nil {
			fmt.Fprint(w, "sni ", r.TLS.ServerName)
		}
	})
	plain, secure, closed := httptest.NewServer(handler), httptest.NewTLSServer(handler), httptest.NewServer(handler)
	defer plain.Close()
	defer secure.Close()
	closed.Close()
	open, shut := plain.Listener.Addr().String(), closed.Listener.Addr().String()
	for _, tc := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"tcp", open}, 0, "connected"},
		{[]string{"tcp", shut}, 1, "Connection refused"},
		{[]string{"http", open}, 0, "status 200"},
		{[]string{"http", closed.URL}, 1, "onnect"},
		{[]string{"http", plain.URL + "/absent"}, 1, "status 404, not 2xx"},
		{[]string{"http", plain.URL + "/absent", "--status=404"}, 0, "status 404"},
		{[]string{"http", plain.URL + "/late", "--wait", "30s"}, 0, "status 200"},
		{[]string{"http", "--host", "app.test", plain.URL, "--contains", "host app.test"}, 0, "status 200"},
		{[]string{"http", secure.URL + "/a?b=[1]", "--host", "app.test", "--contains", "host app.test\nuri /a?b=[1]\nsni app.test"}, 0, "200"},
		{[]string{"http", plain.URL, "--contains", "h*t"}, 1, `the body lacks "h*t". It starts: host`},
		{[]string{"http", "file:///probe"}, 2, "takes an http:// or https:// URL"},
		{[]string{"http"}, 2, "takes an http:// or https:// URL"},
		{[]string{"http", plain.URL, "--status"}, 2, "--status needs a value"},
		{[]string{"http", plain.URL, "--wait", "1m"}, 2, "--wait takes seconds"},
		{[]string{"tcp", open, "--status", "200"}, 2, `unknown argument "--status"`},
		{[]string{"tcp", "app"}, 2, "takes HOST:PORT"},
	} {
		args := append([]string{"-c", probeScript, "probe", tc.args[0], "--wait=0"}, tc.args[1:]...)
		cmd := exec.CommandContext(t.Context(), "bash", args...)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != tc.status || !bytes.Contains(out, []byte(tc.want)) || bytes.Count(out, []byte("\n")) != 1 {
			t.Errorf("%q: got status %d and %q, want %d and one line with %q", tc.args, cmd.ProcessState.ExitCode(), out, tc.status, tc.want)
		}
	}
}
