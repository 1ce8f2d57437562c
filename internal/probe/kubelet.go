package probe

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// A kubeletProbe makes a container's liveness probe as the kubelet does:
// https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/kubelet/prober/prober.go
type kubeletProbe struct {
	cluster   *cluster.Cluster
	pod       *corev1.Pod
	container corev1.Container
}

// run gives the result and, unless the probe has passed, what was asked and what came of it.
func (k kubeletProbe) run(ctx context.Context) (evidence.ProbeResult, string) {
	probe := k.container.LivenessProbe
	// The way into the cluster takes time that the kubelet does not need.
	ctx, cancel := context.WithTimeout(ctx, k.timeout()+dialTimeout)
	defer cancel()
	switch {
	case probe.Exec != nil:
		return k.exec(ctx, probe.Exec.Command)
	case !k.cluster.Can(spec.NodeAccess):
		return evidence.ProbeUnknown, ""
	case probe.HTTPGet != nil:
		return k.atPort(probe.HTTPGet.Port, func(port int32) (evidence.ProbeResult, string) { return k.get(ctx, port, probe.HTTPGet) })
	case probe.TCPSocket != nil:
		return k.atPort(probe.TCPSocket.Port, func(port int32) (evidence.ProbeResult, string) { return k.connect(ctx, port) })
	}
	return k.checkHealth(ctx, probe.GRPC)
}

func (k kubeletProbe) timeout() time.Duration {
	return time.Duration(max(k.container.LivenessProbe.TimeoutSeconds, 1)) * time.Second
}

func (k kubeletProbe) atPort(port intstr.IntOrString, ask func(int32) (evidence.ProbeResult, string)) (evidence.ProbeResult, string) {
	number := int32(port.IntValue())
	for _, declared := range k.container.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			number = declared.ContainerPort
		}
	}
	if number == 0 {
		return evidence.ProbeBroken, "the container has no port named " + port.StrVal
	}
	return ask(number)
}

func (k kubeletProbe) connect(ctx context.Context, port int32) (evidence.ProbeResult, string) {
	conn, err := k.cluster.Dial(ctx, k.pod.Status.PodIP, port)
	if err != nil {
		return unconnected(err), err.Error()
	}
	_ = conn.Close() // that it was made is all that counts
	return evidence.ProbePassed, ""
}

// unconnected reads the error of a dial. One that hangs may have met a NetworkPolicy, which lets the pod's own kubelet through.
func unconnected(err error) evidence.ProbeResult {
	if failed, ok := errors.AsType[*cluster.ConnectError](err); ok && !failed.Hung {
		return evidence.ProbeRefused
	}
	return evidence.ProbeUnknown
}

// get follows https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/probe/http/http.go and request.go beside it.
func (k kubeletProbe) get(ctx context.Context, port int32, action *corev1.HTTPGetAction) (evidence.ProbeResult, string) {
	protocol := strings.ToLower(string(cmp.Or(action.Scheme, corev1.URISchemeHTTP)))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, k.url(protocol, port, action.Path), nil)
	if err != nil {
		return evidence.ProbeUnknown, ""
	}
	for _, header := range action.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	request.Header.Set("User-Agent", cmp.Or(request.UserAgent(), fmt.Sprint("kube-probe/1.", k.cluster.Minor)))
	request.Header.Set("Accept", cmp.Or(request.Header.Get("Accept"), "*/*"))
	request.Host = request.Header.Get("Host")
	return k.send(request, nil, func(response *http.Response, _ []byte) (evidence.ProbeResult, string) {
		switch {
		case response.StatusCode == http.StatusNotFound:
			return evidence.ProbeNotFound, response.Status
		case response.StatusCode >= http.StatusBadRequest:
			return evidence.ProbeFailed, response.Status
		}
		return evidence.ProbePassed, ""
	})
}

// checkHealth makes the one call of https://github.com/grpc/grpc-proto/blob/master/grpc/health/v1/health.proto that the kubelet does.
// Each of its messages has one field, and follows a byte for compression and four for its length.
func (k kubeletProbe) checkHealth(ctx context.Context, action *corev1.GRPCAction) (evidence.ProbeResult, string) {
	const serviceField, serving = 0x0a, "\x00\x00\x00\x00\x02\x08\x01"
	service := ptr.Deref(action.Service, "")
	message := append(binary.AppendUvarint([]byte{serviceField}, uint64(len(service))), service...)
	body := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
	url := k.url("http", action.Port, "/grpc.health.v1.Health/Check")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return evidence.ProbeUnknown, ""
	}
	request.Header.Set("Content-Type", "application/grpc")
	request.Header.Set("Te", "trailers")
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return k.send(request, &protocols, func(response *http.Response, answer []byte) (evidence.ProbeResult, string) {
		if string(answer) == serving {
			return evidence.ProbePassed, ""
		}
		return evidence.ProbeFailed, cmp.Or(response.Header.Get("Grpc-Message"), response.Trailer.Get("Grpc-Message"), "not serving")
	})
}

func (k kubeletProbe) url(protocol string, port int32, path string) string {
	return protocol + "://" + net.JoinHostPort(k.pod.Status.PodIP, strconv.Itoa(int(port))) + "/" + strings.TrimPrefix(path, "/")
}

// send sends a request from a node. It follows redirects only within the pod.
func (k kubeletProbe) send(
	request *http.Request, protocols *http.Protocols, read func(*http.Response, []byte) (evidence.ProbeResult, string),
) (evidence.ProbeResult, string) {
	const mostRedirects, longestBody = 10, 10 << 10
	var connected atomic.Pointer[time.Time]
	client := http.Client{
		Transport: &http.Transport{
			Protocols: protocols, DisableKeepAlives: true,
			TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, //nolint:gosec // as the kubelet does
			DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
				connected.Store(nil)
				_, port, _ := net.SplitHostPort(address)
				conn, err := k.cluster.Dial(request.Context(), k.pod.Status.PodIP, intstr.Parse(port).IntVal)
				if err == nil {
					connected.Store(new(time.Now()))
				}
				return conn, err
			},
		},
		CheckRedirect: func(next *http.Request, before []*http.Request) error {
			if next.URL.Hostname() != request.URL.Hostname() {
				return http.ErrUseLastResponse
			} else if len(before) >= mostRedirects {
				return errors.New("too many redirects")
			}
			return nil
		},
	}
	response, err := client.Do(request)
	since := connected.Load()
	if err != nil && since == nil {
		return unconnected(err), err.Error()
	} else if err != nil {
		return evidence.ProbeFailed, err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestBody)) // read sees what there is
	result, answer := read(response, body)
	if result == evidence.ProbePassed {
		return k.passedSince(*since), ""
	}
	return result, fmt.Sprintf("%s %s: %s", request.Method, request.URL, answer)
}

// passedSince leaves open a success that came later than the kubelet would have waited.
func (k kubeletProbe) passedSince(start time.Time) evidence.ProbeResult {
	if time.Since(start) > k.timeout() {
		return evidence.ProbeUnknown
	}
	return evidence.ProbePassed
}

func (k kubeletProbe) exec(ctx context.Context, command []string) (evidence.ProbeResult, string) {
	options := &corev1.PodExecOptions{Container: k.container.Name, Command: command, Stdout: true, Stderr: true}
	request := k.cluster.Client.CoreV1().RESTClient().Post().Namespace(k.pod.Namespace).Resource("pods").Name(k.pod.Name).
		SubResource("exec").VersionedParams(options, scheme.ParameterCodec)
	executor, err := remotecommand.NewSPDYExecutor(k.cluster.Config, http.MethodPost, request.URL())
	if err != nil {
		return evidence.ProbeUnknown, ""
	}
	start := time.Now()
	err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: io.Discard, Stderr: io.Discard})
	return k.resultOfExec(command[0], start, err)
}

// resultOfExec names only the program, because its arguments may hold a secret.
func (k kubeletProbe) resultOfExec(program string, start time.Time, err error) (evidence.ProbeResult, string) {
	exit, exited := errors.AsType[exec.CodeExitError](err)
	switch {
	case err == nil:
		return k.passedSince(start), ""
	case exited:
		return evidence.ProbeFailed, fmt.Sprintf("%s exits with code %d", program, exit.Code)
	case strings.Contains(err.Error(), "executable file not found"), strings.Contains(err.Error(), "stat "+program+": no such file"):
		return evidence.ProbeBroken, "the container has no program " + program
	}
	return evidence.ProbeUnknown, ""
}
