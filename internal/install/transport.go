package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/version"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/evidence"
)

// A transport ends a tool's requests with its session, and notes the refusals of its writes and the warnings about them.
type transport struct {
	*Session
	next http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.ctx.Err(); err != nil {
		return nil, err
	}
	if t.Interrupter != nil && t.Interrupter.stops(request, t.objectOf) {
		return nil, errInterrupted
	}
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(t.ctx, cancel)
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err == nil && t.VersionSuffix != "" && request.URL.Path == "/version" && response.StatusCode == http.StatusOK {
		return withSuffix(response, t.VersionSuffix)
	}
	if err != nil || request.Method == http.MethodGet || request.URL.Query().Has("dryRun") {
		return response, err
	}
	warnings, _ := utilnet.ParseWarningHeaders(response.Header["Warning"])
	for _, warning := range warnings {
		t.note(request, evidence.Response{Code: response.StatusCode, Warning: true, Message: warning.Text})
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	body, err := io.ReadAll(response.Body)
	if err := cmp.Or(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	// Typed clients, such as the one that stores Helm's releases, speak protobuf.
	status := metav1.Status{Code: int32(response.StatusCode)} //nolint:gosec // it has three digits
	if runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), body, &status) == nil {
		t.note(request, refusalIn(status))
	}
	return response, nil
}

// withSuffix adds to the version in the API server's answer.
func withSuffix(response *http.Response, suffix string) (*http.Response, error) {
	var info version.Info
	if err := cmp.Or(json.NewDecoder(response.Body).Decode(&info), response.Body.Close()); err != nil {
		return nil, err
	}
	release, _, _ := strings.Cut(info.GitVersion, "+")
	info.GitVersion = release + suffix
	body, err := json.Marshal(info)
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.ContentLength = int64(len(body))
	return response, err
}

// refusalIn keeps what the judge needs of the API server's Status.
func refusalIn(status metav1.Status) evidence.Response {
	refusal := evidence.Response{Code: int(status.Code), Reason: status.Reason, Message: status.Message}
	if status.Details != nil {
		refusal.Causes = status.Details.Causes
	}
	return refusal
}

func (t transport) note(request *http.Request, response evidence.Response) {
	response.Object = t.objectOf(request)
	response.Method = request.Method
	if response.Object.Kind == "" {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.responses = append(t.responses, response)
}

// objectOf finds the object that a request is about, if any. Its URL has the resource and, unless it is a create, the name.
func (t transport) objectOf(request *http.Request) evidence.Ref {
	paths := apirequest.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	info, err := paths.NewRequestInfo(request)
	if err != nil || !info.IsResourceRequest {
		return evidence.Ref{}
	}
	kind, _ := t.Mapper.KindFor(schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource})
	object := evidence.Ref{Group: info.APIGroup, Kind: cmp.Or(kind.Kind, info.Resource), Name: info.Name}
	if info.Resource != "namespaces" {
		object.Namespace = info.Namespace
	}
	if object.Name == "" {
		object.Name = nameInBody(request)
	}
	return object
}

// nameInBody returns the name of the object that a request creates, or "" if that cannot be read.
func nameInBody(request *http.Request) string {
	if request.GetBody == nil {
		return ""
	}
	reader, err := request.GetBody()
	if err != nil {
		return ""
	}
	body, _ := io.ReadAll(reader) // it is in memory
	var sent metav1.PartialObjectMetadata
	if json.Unmarshal(body, &sent) == nil {
		return sent.Name
	}
	object, _ := runtime.Decode(scheme.Codecs.UniversalDeserializer(), body) // nil has no name
	name, _ := meta.NewAccessor().Name(object)
	return name
}
