package trial

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/seatrial/seatrial/internal/evidence"
)

// A guard stands between an installing command and a user's cluster, since such a command has no render to check beforehand.
// It passes requests on through Seatrial's own connection, which notes what they create, and refuses to change anything else.
type guard struct {
	trial  *Trial
	token  string
	proxy  http.Handler
	server *http.Server
	// refused is the first object that the command was kept from changing.
	refused atomic.Pointer[evidence.Ref]
}

// startGuard serves on a loopback port, and returns the kubeconfig for it.
func (t *Trial) startGuard(ctx context.Context) (*guard, *api.Config, error) {
	quiet := log.New(io.Discard, "", 0)
	target, _, err := rest.DefaultServerUrlFor(t.Cluster.Config)
	if err != nil {
		return nil, nil, err
	}
	transport, err := rest.TransportFor(t.Cluster.Config)
	if err != nil {
		return nil, nil, err
	}
	g := &guard{trial: t, token: rand.Text()}
	g.proxy = &httputil.ReverseProxy{Transport: transport, FlushInterval: -1, ErrorLog: quiet, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Del("Authorization")
		// The connection reads the UID of a new object from the reply, and only as plain JSON.
		if r.In.Method != http.MethodGet {
			r.Out.Header.Set("Accept", "application/json")
			r.Out.Header.Del("Accept-Encoding")
		}
	}}

	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return nil, nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	g.server = &http.Server{
		Handler: g, ReadHeaderTimeout: time.Minute, ErrorLog: quiet, TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}},
	}
	go func() { _ = g.server.ServeTLS(listener, "", "") }() // it ends with Close

	const name = "seatrial"
	return g, &api.Config{
		CurrentContext: name,
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*api.Cluster{name: {Server: "https://" + listener.Addr().String(), CertificateAuthorityData: certificate}},
		AuthInfos:      map[string]*api.AuthInfo{name: {Token: g.token}},
	}, nil
}

// stop returns an error if the command has tried to change what is not Seatrial's.
func (g *guard) stop() error {
	_ = g.server.Close() // the listener is all that there is to release
	if ref := g.refused.Load(); ref != nil {
		return fmt.Errorf("%s %w, and Seatrial changes nothing that it has not created: its command was kept from changing %s",
			g.trial.Target.Release, ErrInstalled, ref)
	}
	return nil
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.token)) != 1 {
		refuse(w, apierrors.NewUnauthorized("this is not the command's token"))
		return
	}
	paths := apirequest.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	info, err := paths.NewRequestInfo(r)
	switch {
	case r.Method == http.MethodGet:
	case err != nil:
		refuse(w, apierrors.NewBadRequest(err.Error()))
		return
	case r.Header.Get("Upgrade") != "":
		refuse(w, apierrors.NewBadRequest("on an existing cluster, Seatrial passes on exec and port-forward only over WebSocket"))
		return
	case !r.URL.Query().Has("dryRun"):
		if ref, foreign := g.changesForeign(info); foreign {
			g.refused.CompareAndSwap(nil, &ref)
			resource := schema.GroupResource{Group: info.APIGroup, Resource: info.Resource}
			why := fmt.Errorf("it was in the cluster before Seatrial installed %s", g.trial.Target.Release)
			refuse(w, apierrors.NewForbidden(resource, ref.Name, why))
			return
		}
	}
	g.proxy.ServeHTTP(w, r)
}

// changesForeign finds an object that a write would change, and that Seatrial has not created.
func (g *guard) changesForeign(write *apirequest.RequestInfo) (evidence.Ref, bool) {
	t := g.trial
	for uid, item := range t.Before {
		sameResource := item.Resource.Group == write.APIGroup && item.Resource.Resource == write.Resource
		sameNamespace := item.Namespace == write.Namespace || item.Namespace == ""
		sameName := item.Name == write.Name || write.Verb == "deletecollection"
		if sameResource && sameNamespace && sameName && !t.Cluster.Made(uid) && !t.madeNamespace(item.Namespace) {
			return item.Ref(), true
		}
	}
	return evidence.Ref{}, false
}

func refuse(w http.ResponseWriter, refusal *apierrors.StatusError) {
	status := refusal.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // a client that has hung up needs no answer
}
