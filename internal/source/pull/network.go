package pull

import (
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A privateNetwork lets a registry on a private address send its client on to another such address, for a token or a blob.
// The library refuses every private address there, to protect against a public registry, and has no option for it:
// https://github.com/google/go-containerregistry/blob/v0.22.1/pkg/v1/remote/transport/bearer.go
// It takes names, so each address that is allowed gets one, which no server can guess.
type privateNetwork struct {
	next http.RoundTripper
	// suffix ends those names, and hosts has the address and port for each.
	suffix string
	hosts  sync.Map
}

func withPrivateNetwork(next http.RoundTripper) http.RoundTripper {
	return &privateNetwork{next: next, suffix: "." + strings.ToLower(rand.Text()) + ".invalid"}
}

var (
	realm = regexp.MustCompile(`(?i)\brealm="([^"]+)"`)
	// cloudMetadata is the one metadata service that the library knows outside the link-local ranges.
	cloudMetadata = netip.MustParseAddr("fd00:ec2::254")
)

func (p *privateNetwork) RoundTrip(req *http.Request) (*http.Response, error) {
	if host, named := p.hosts.Load(req.URL.Host); named {
		req = req.Clone(req.Context())
		req.URL.Host, _ = host.(string)
		req.Host = ""
	}
	resp, err := p.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if location := resp.Header.Get("Location"); location != "" {
		resp.Header.Set("Location", p.named(req, location))
	}
	challenges := resp.Header["Www-Authenticate"]
	for i, challenge := range challenges {
		if match := realm.FindStringSubmatch(challenge); match != nil {
			challenges[i] = strings.Replace(challenge, match[1], p.named(req, match[1]), 1)
		}
	}
	return resp, nil
}

// named returns the address that an answer to req points at, with a name for its host if that is a neighbour's IP address.
func (p *privateNetwork) named(req *http.Request, address string) string {
	target, err := url.Parse(address)
	if err != nil || target.Host == req.URL.Host {
		return address
	}
	ip, err := netip.ParseAddr(target.Hostname())
	if err != nil || !neighbours(addressesOf(req.Context(), req.URL.Hostname()), ip.Unmap()) {
		return address
	}
	name := strings.NewReplacer(".", "-", ":", "-").Replace(ip.WithZone("").String()+"-"+target.Port()) + p.suffix
	p.hosts.Store(name, target.Host)
	return strings.Replace(address, target.Host, name, 1)
}

// addressesOf finds none for a name that only a proxy can resolve.
func addressesOf(ctx context.Context, host string) []netip.Addr {
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	return addresses
}

// neighbours reports whether a server with these addresses is at least as far inside the user's network as the target.
func neighbours(server []netip.Addr, target netip.Addr) bool {
	outside := func(a netip.Addr) bool { return !a.IsLoopback() && (target.IsLoopback() || !a.IsPrivate()) }
	inside := target.IsLoopback() || target.IsPrivate() && target.WithZone("") != cloudMetadata
	return inside && len(server) > 0 && !slices.ContainsFunc(server, outside)
}
