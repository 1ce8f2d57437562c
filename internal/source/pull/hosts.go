package pull

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/seatrial/seatrial/internal/cache"
)

// certDirs are where Docker and podman, as root and rootless, keep a folder of certificates for each registry.
var certDirs = []string{
	"/etc/docker/certs.d", "$HOME/.docker/certs.d", "$HOME/.config/docker/certs.d",
	"/etc/containers/certs.d", "$HOME/.config/containers/certs.d",
}

// hosts is an http.RoundTripper that trusts each host as the engine does.
type hosts struct {
	settings   func() settings
	transports cache.Memo[*http.Transport]
	// identified is set once a host was offered a client certificate.
	identified atomic.Bool
}

func newHosts(engineInfo func() []byte) *hosts {
	return &hosts{settings: sync.OnceValue(func() settings {
		if engineInfo == nil {
			return settings{}
		}
		return parseSettings(engineInfo())
	})}
}

func (h *hosts) RoundTrip(req *http.Request) (*http.Response, error) {
	t, err := h.transport(req.Context(), req.URL.Host)
	if err != nil {
		return nil, err
	}
	return t.RoundTrip(req)
}

// parse reads a full reference. That of an insecure registry lets the client fall back on plain HTTP.
func (h *hosts) parse(ctx context.Context, ref string) (name.Reference, error) {
	host, _, _ := strings.Cut(ref, "/")
	t, err := h.transport(ctx, host)
	if err != nil {
		return nil, err
	}
	if t.TLSClientConfig.InsecureSkipVerify {
		return name.ParseReference(ref, name.Insecure)
	}
	return name.ParseReference(ref)
}

func (h *hosts) transport(ctx context.Context, host string) (*http.Transport, error) {
	return h.transports.Do(ctx, host, func(ctx context.Context) (*http.Transport, error) {
		t := remote.DefaultTransport.(*http.Transport).Clone()
		t.TLSClientConfig = &tls.Config{InsecureSkipVerify: h.insecure(ctx, host)} //nolint:gosec // the user's setting
		for _, dir := range certDirs {
			if err := loadCertificates(t.TLSClientConfig, filepath.Join(os.ExpandEnv(dir), host)); err != nil {
				return nil, fmt.Errorf("the engine's certificates for %s: %w", host, err)
			}
		}
		if len(t.TLSClientConfig.Certificates) > 0 {
			h.identified.Store(true)
		}
		return t, nil
	})
}

func (h *hosts) insecure(ctx context.Context, host string) bool {
	s := h.settings()
	if insecure, listed := s.insecure[host]; listed || len(s.networks) == 0 {
		return insecure
	}
	return slices.ContainsFunc(addressesOf(ctx, (&url.URL{Host: host}).Hostname()), func(a netip.Addr) bool {
		return slices.ContainsFunc(s.networks, func(network netip.Prefix) bool { return network.Contains(a.Unmap()) })
	})
}

// loadCertificates adds the authorities (*.crt) and client certificates (*.cert with *.key) in dir.
// It passes over what this user may not read, such as a key that is root's.
func loadCertificates(config *tls.Config, dir string) error {
	entries, _ := os.ReadDir(dir) // most hosts have none
	for _, e := range entries {
		file := filepath.Join(dir, e.Name())
		var err error
		switch filepath.Ext(file) {
		case ".crt":
			err = addAuthority(config, file)
		case ".cert":
			var pair tls.Certificate
			if pair, err = tls.LoadX509KeyPair(file, strings.TrimSuffix(file, ".cert")+".key"); err == nil {
				config.Certificates = append(config.Certificates, pair)
			}
		}
		if err != nil && !os.IsPermission(err) {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}

func addAuthority(config *tls.Config, file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if config.RootCAs == nil {
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			return err
		}
	}
	config.RootCAs.AppendCertsFromPEM(text) // like the engines, it ignores what is no certificate
	return nil
}
