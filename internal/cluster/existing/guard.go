package existing

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/evidence"
)

// A guard is the transport of every request to a user's cluster, whichever installer, step, probe or command sends it.
// It stops each write to an object that is not the run's own, and enters what is created in the ledger.
type guard struct {
	*ownership
	// prefix is the path in the server's URL, as behind a proxy for many clusters.
	prefix string
	next   http.RoundTripper
}

// A write is a request that may change an object.
type write struct {
	*apirequest.RequestInfo
	request *http.Request
	body    []byte
}

// These subresources talk to a program or give a token, and change no object.
var harmless = sets.New("exec", "attach", "portforward", "proxy", "token")

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || request.Method == http.MethodHead {
		return g.next.RoundTrip(request)
	}
	inCluster := request.Clone(request.Context())
	inCluster.URL.Path = strings.TrimPrefix(request.URL.Path, g.prefix)
	paths := apirequest.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	info, err := paths.NewRequestInfo(inCluster)
	if err != nil || !info.IsResourceRequest {
		return nil, fmt.Errorf("%s names no resource, so it is %w", request.URL.Path, cluster.ErrForeign)
	}
	if harmless.Has(info.Subresource) {
		return g.next.RoundTrip(request)
	}
	w, err := newWrite(info, request)
	if err != nil {
		return nil, err
	}
	if w.dryRun() {
		return g.next.RoundTrip(w.request)
	}
	err = g.check(request.Context(), w)
	switch {
	case err == nil:
		return g.send(w)
	case errors.Is(err, cluster.ErrForeign) && w.onlyEnsuresNamespace():
		query := w.request.URL.Query()
		query.Set("dryRun", metav1.DryRunAll)
		w.request.URL.RawQuery = query.Encode()
		return g.next.RoundTrip(w.request)
	case request.Context().Err() == nil:
		g.refused.CompareAndSwap(nil, &err)
	}
	return nil, err
}

func newWrite(info *apirequest.RequestInfo, request *http.Request) (w write, err error) {
	w = write{RequestInfo: info, request: request.Clone(request.Context())}
	if w.APIGroup == "" && w.Resource == "namespaces" {
		w.Namespace = ""
	}
	if request.Body == nil {
		return w, nil
	}
	w.body, err = io.ReadAll(request.Body)
	w.request.Body = io.NopCloser(bytes.NewReader(w.body))
	return w, cmp.Or(err, request.Body.Close())
}

func (w write) resource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: w.APIGroup, Version: w.APIVersion, Resource: w.Resource}
}

// dryRun reads the options of a deletion as the API server does: from the body if there is one.
func (w write) dryRun() bool {
	if w.request.Method != http.MethodDelete || len(w.body) == 0 {
		return w.request.URL.Query().Has("dryRun")
	}
	var options metav1.DeleteOptions
	return json.Unmarshal(w.body, &options) == nil && len(options.DryRun) > 0
}

// onlyEnsuresNamespace reports whether a write is Helm 4's --create-namespace, which applies a namespace with one label.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/action/install.go
func (w write) onlyEnsuresNamespace() bool {
	var sent corev1.Namespace
	if w.Verb != "patch" || w.Resource != "namespaces" || yaml.Unmarshal(w.body, &sent) != nil {
		return false
	}
	return sent.Name == w.Name && len(sent.Annotations) == 0 && maps.Equal(sent.Labels, map[string]string{"name": w.Name})
}

// check returns an error unless all that a write would change is the run's own.
func (g guard) check(ctx context.Context, w write) error {
	targets, err := g.targets(ctx, w)
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s %s cannot be read to see whose it is: %w", w.Resource, w.Name, err)
	}
	for _, target := range targets {
		item := cluster.ItemOf(w.resource(), &target)
		if err := g.CheckOwn(ctx, item); err != nil {
			return err
		}
		if w.request.Method == http.MethodDelete {
			if err := g.checkContents(ctx, item); err != nil {
				return err
			}
		}
	}
	return nil
}

// targets reads the objects that a write is about. A create has none.
func (g guard) targets(ctx context.Context, w write) ([]unstructured.Unstructured, error) {
	objects := g.cluster.Dynamic.Resource(w.resource()).Namespace(w.Namespace)
	switch {
	case w.Name != "":
		object, err := objects.Get(ctx, w.Name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		return []unstructured.Unstructured{*object}, nil
	case w.request.Method == http.MethodDelete:
		query := w.request.URL.Query()
		list, err := objects.List(ctx, metav1.ListOptions{LabelSelector: query.Get("labelSelector"), FieldSelector: query.Get("fieldSelector")})
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	}
	return nil, nil
}

// send passes a write on, and learns from the reply.
func (g guard) send(w write) (*http.Response, error) {
	if w.request.Method == http.MethodDelete || w.Subresource != "" {
		return g.next.RoundTrip(w.request)
	}
	g.writing.RLock()
	defer g.writing.RUnlock()
	if err := w.request.Context().Err(); err != nil {
		return nil, err
	}
	// A write that was cut off might still create its object.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.request.Context()), retry.DeleteTimeout)
	defer cancel()
	w.request.Header.Set("Accept", "application/json")
	w.request.Header.Del("Accept-Encoding")
	response, err := g.next.RoundTrip(w.request.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if err := cmp.Or(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	var written unstructured.Unstructured
	if written.UnmarshalJSON(body) == nil && written.GetUID() != "" {
		if response.StatusCode == http.StatusCreated {
			item := cluster.ItemOf(w.resource(), &written)
			g.add(item)
			g.addManagers(g.known, item)
		}
		pods, _ := evidence.PodsOfObject(&written) // most objects have none
		g.addPrograms(pods.Spec)
	}
	return response, nil
}
