package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

const dialTimeout = 8 * time.Second

// A handshake is what a TLS server showed, or why it showed nothing.
type handshake struct {
	chain   []*x509.Certificate
	failure string
}

// handshakes remembers one round's, because many webhooks share a server.
type handshakes map[string]handshake

// reach connects to a webhook's Service from the API server's node, and checks its certificate as the API server would.
func (c *Check) reach(ctx context.Context, e *evidence.Evidence, w evidence.Webhook, known handshakes) (evidence.Answer, error) {
	answer := evidence.Answer{Key: w.Key()}
	service, exists := e.Service(w.Service)
	if !exists && w.Service.Name != "" {
		// It may be a Service that was there before the add-on.
		found, err := c.trial.Cluster.Client.CoreV1().Services(w.Service.Namespace).Get(ctx, w.Service.Name, metav1.GetOptions{})
		if err != nil {
			answer.Error = err.Error()
			return answer, nil //nolint:nilerr // the API server's call would fail in the same way
		}
		service.IP = found.Spec.ClusterIP
	}
	if net.ParseIP(service.IP) == nil || !c.trial.Cluster.Can(spec.NodeAccess) {
		return answer, nil // only a dry run can try a URL, a Service that has no address, or one in a cluster with no way into its nodes
	}
	name := w.Service.Name + "." + w.Service.Namespace + ".svc"
	shake, err := c.handshake(ctx, service.IP, w.Port, name, known)
	if err != nil {
		return answer, err
	}
	answer.Error = shake.failure
	answer.Certificate = verify(shake.chain, w.CABundle, name, e.Minor)
	if answer.OK() {
		return answer, nil
	}
	// The Service's rules take a moment to follow its pods. Only the pod itself can show that it was ready too early.
	for _, p := range e.Pods {
		if port := service.TargetPort(w.Port, p); p.Ready && p.Live() && port != 0 && service.Selects(p.Namespace, p.Labels) {
			if shake, err = c.handshake(ctx, p.IP, port, name, known); err != nil {
				return answer, err
			}
			answer.Early = cmp.Or(shake.failure, verify(shake.chain, w.CABundle, name, e.Minor))
			break
		}
	}
	return answer, nil
}

func (c *Check) handshake(ctx context.Context, ip string, port int32, name string, known handshakes) (handshake, error) {
	key := fmt.Sprint(ip, " ", port, " ", name)
	if shake, ok := known[key]; ok {
		return shake, nil
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := c.trial.Cluster.Dial(ctx, ip, port)
	if _, refused := errors.AsType[*cluster.ConnectError](err); refused {
		known[key] = handshake{failure: err.Error()}
		return known[key], nil
	} else if err != nil {
		return handshake{}, err
	}
	defer conn.Close()
	var shake handshake
	// The certificate is checked apart, once for each caBundle. A server may go on to ask for a client's.
	err = tls.Client(conn, &tls.Config{ServerName: name, InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		shake.chain = state.PeerCertificates
		return nil
	}}).HandshakeContext(ctx)
	if err != nil && shake.chain == nil {
		shake.failure = fmt.Sprintf("TLS handshake with %s: %s", net.JoinHostPort(ip, strconv.Itoa(int(port))), err)
	}
	known[key] = shake
	return shake, nil
}

// verify says why a chain does not fit a CA bundle and a name, if there is a chain and it does not.
func verify(chain []*x509.Certificate, bundle []byte, name string, minor int) string {
	if len(chain) == 0 {
		return ""
	}
	options := x509.VerifyOptions{DNSName: name, Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	if !options.Roots.AppendCertsFromPEM(bundle) {
		return "x509: the caBundle holds no certificate"
	}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	// Before 1.19 the API server was built with a Go that still took the common name for a host's.
	if minor < 19 && len(chain[0].DNSNames) == 0 && chain[0].Subject.CommonName == name {
		options.DNSName = ""
	}
	if _, err := chain[0].Verify(options); err != nil {
		return err.Error()
	}
	return ""
}
