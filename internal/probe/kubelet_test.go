package probe

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/util/exec"

	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
)

func healthEndpoints(w http.ResponseWriter, r *http.Request) {
	switch body, _ := io.ReadAll(r.Body); {
	case r.URL.Path == "/healthz" && r.URL.RawQuery == "full=1" && strings.HasPrefix(r.UserAgent(), "kube-probe/"):
	case r.URL.Path == "/named" && r.Host == "mine":
	case r.URL.Path == "/sick":
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.URL.Path == "/moved":
		http.Redirect(w, r, "/sick", http.StatusFound)
	case r.URL.Path == "/away":
		http.Redirect(w, r, "http://login.invalid/sick", http.StatusFound)
	case r.ProtoMajor == 2 && string(body) == "\x00\x00\x00\x00\x06\x0a\x04live":
		_, _ = io.WriteString(w, "\x00\x00\x00\x00\x02\x08\x01")
	case r.ProtoMajor == 2:
		_, _ = io.WriteString(w, "\x00\x00\x00\x00\x02\x08\x02")
	default:
		http.NotFound(w, r)
	}
}

// leadingTo joins a connection from the node to a server on loopback.
func leadingTo(t *testing.T, server *httptest.Server) func(net.Conn) {
	t.Helper()
	t.Cleanup(server.Close)
	return func(conn net.Conn) {
		defer conn.Close()
		if far, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String()); err == nil {
			go func() { _, _ = io.Copy(far, conn); _ = far.Close() }()
			_, _ = io.Copy(conn, far)
		}
	}
}

func TestAProbeIsMadeAsTheKubeletWould(t *testing.T) {
	plain := httptest.NewUnstartedServer(http.HandlerFunc(healthEndpoints))
	plain.Config.Protocols = new(http.Protocols)
	plain.Config.Protocols.SetHTTP1(true)
	plain.Config.Protocols.SetUnencryptedHTTP2(true)
	plain.Start()
	c, node := clustertest.New(wholeCluster)
	node.Listeners = map[string]func(net.Conn){
		"10.0.0.5:80": leadingTo(t, plain), "10.0.0.5:443": leadingTo(t, httptest.NewTLSServer(http.HandlerFunc(healthEndpoints))),
	}
	node.Blocked = []string{"10.0.0.5:82"}
	type handler = corev1.ProbeHandler
	get := func(port, path string, headers ...corev1.HTTPHeader) handler {
		return handler{HTTPGet: &corev1.HTTPGetAction{Port: intstr.Parse(port), Path: path, HTTPHeaders: headers}}
	}
	secure := get("443", "/healthz?full=1")
	secure.HTTPGet.Scheme = corev1.URISchemeHTTPS
	tcp := func(port int32) handler {
		return handler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}}
	}
	for name, tc := range map[string]struct {
		handler handler
		want    evidence.ProbeResult
	}{
		"a path with a query":     {get("http", "healthz?full=1"), evidence.ProbePassed},
		"any certificate":         {secure, evidence.ProbePassed},
		"a Host header":           {get("80", "/named", corev1.HTTPHeader{Name: "host", Value: "mine"}), evidence.ProbePassed},
		"an unknown path":         {get("80", "/named"), evidence.ProbeNotFound},
		"an error":                {get("80", "/sick"), evidence.ProbeFailed},
		"a redirect in the pod":   {get("80", "/moved"), evidence.ProbeFailed},
		"a redirect out of it":    {get("80", "/away"), evidence.ProbePassed},
		"HTTP to a port with TLS": {get("443", "/healthz?full=1"), evidence.ProbeFailed},
		"a closed port":           {get("81", "/"), evidence.ProbeRefused},
		"a port behind a policy":  {get("82", "/"), evidence.ProbeUnknown},
		"a name of no port":       {get("htpp", "/"), evidence.ProbeBroken},
		"an open TCP port":        {tcp(80), evidence.ProbePassed},
		"a closed TCP port":       {tcp(81), evidence.ProbeRefused},
		"gRPC that serves":        {handler{GRPC: &corev1.GRPCAction{Port: 80, Service: new("live")}}, evidence.ProbePassed},
		"gRPC that does not":      {handler{GRPC: &corev1.GRPCAction{Port: 80}}, evidence.ProbeFailed},
	} {
		container := corev1.Container{
			Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 80}}, LivenessProbe: &corev1.Probe{ProbeHandler: tc.handler, TimeoutSeconds: 60},
		}
		pod := &corev1.Pod{Status: corev1.PodStatus{PodIP: "10.0.0.5"}}
		if got, said := (kubeletProbe{c, pod, container}).run(t.Context()); got != tc.want {
			t.Errorf("%s: got %s (%s), want %s", name, got, said, tc.want)
		}
	}
}

func TestTheResultOfACommand(t *testing.T) {
	k := kubeletProbe{container: corev1.Container{LivenessProbe: &corev1.Probe{TimeoutSeconds: 60}}}
	for want, err := range map[evidence.ProbeResult]error{
		evidence.ProbePassed:  nil,
		evidence.ProbeFailed:  exec.CodeExitError{Err: errors.New("command terminated"), Code: 1},
		evidence.ProbeBroken:  errors.New(`exec: "check": executable file not found in $PATH`),
		evidence.ProbeUnknown: errors.New("pods/exec is forbidden"),
	} {
		if got, _ := k.resultOfExec("check", time.Now(), err); got != want {
			t.Errorf("%v: got %s, want %s", err, got, want)
		}
	}
	if got, _ := k.resultOfExec("check", time.Now().Add(-2*time.Minute), nil); got != evidence.ProbeUnknown {
		t.Errorf("a success after the probe's timeout is %s", got)
	}
}

func TestAProbeOfAnotherHostIsLeftToTheKubelet(t *testing.T) {
	if askable(&corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Host: "localhost"}}}) {
		t.Error("Seatrial would ask the pod in its place")
	}
}

func TestWhenALivenessProbeIsMadeAgain(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	for name, tc := range map[string]struct {
		result         evidence.ProbeResult
		asked, now     int
		kubeletsFailed bool
		want           bool
	}{
		"it has passed":             {result: evidence.ProbePassed, asked: 2, now: 10},
		"before the watch ends":     {result: evidence.ProbePassed, asked: 2, now: 17, want: true},
		"and then no more":          {result: evidence.ProbePassed, asked: 17, now: 100},
		"in the run before":         {result: evidence.ProbePassed, asked: -1, now: 1, want: true},
		"after a kubelet's failure": {result: evidence.ProbePassed, asked: 17, now: 100, kubeletsFailed: true, want: true},
		"while it fails":            {result: evidence.ProbeRefused, asked: 2, now: 4, want: true},
	} {
		e := &evidence.Evidence{Now: at(tc.now)}
		if tc.kubeletsFailed {
			e.Events = []evidence.Event{{Reason: "Unhealthy", Message: "Liveness probe failed: EOF", Last: e.Now}}
		}
		if got := livenessDue(e, evidence.Container{Running: start}, evidence.Liveness{Result: tc.result, At: at(tc.asked)}); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
