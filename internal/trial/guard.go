package trial

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/seatrial/seatrial/internal/cluster"
)

// startGuard puts a server on a loopback port between a command and a user's cluster, and returns the kubeconfig for it.
// It passes requests on through Seatrial's own connection, which notes what they create, and refuses to change what is not the run's own.
func (t *Trial) startGuard(ctx context.Context) (io.Closer, *api.Config, error) {
	quiet := log.New(io.Discard, "", 0)
	target, _, err := rest.DefaultServerUrlFor(t.Cluster.Config)
	if err != nil {
		return nil, nil, err
	}
	config := rest.CopyConfig(t.Cluster.Config)
	config.NextProtos = []string{"http/1.1"} // exec and port-forward upgrade the connection
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, nil, err
	}
	proxy := &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: quiet,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Authorization")
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if errors.Is(err, cluster.ErrForeign) {
				refuse(w, apierrors.NewForbidden(schema.GroupResource{}, "", err))
			} else {
				refuse(w, apierrors.NewServiceUnavailable(err.Error()))
			}
		},
	}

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
	token := rand.Text()
	server := &http.Server{
		Handler: withToken(token, proxy), ReadHeaderTimeout: time.Minute, ErrorLog: quiet,
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}},
	}
	go func() { _ = server.ServeTLS(listener, "", "") }() // it ends with Close

	const name = "seatrial"
	return server, &api.Config{
		CurrentContext: name,
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*api.Cluster{name: {Server: "https://" + listener.Addr().String(), CertificateAuthorityData: certificate}},
		AuthInfos:      map[string]*api.AuthInfo{name: {Token: token}},
	}, nil
}

func withToken(token string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			refuse(w, apierrors.NewUnauthorized("this is not the command's token"))
			return
		}
		next.ServeHTTP(w, r)
	}
}

func refuse(w http.ResponseWriter, refusal *apierrors.StatusError) {
	status := refusal.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // a client that has hung up needs no answer
}
