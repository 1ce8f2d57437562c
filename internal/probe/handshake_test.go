package probe

import (
	"crypto/x509"
	"slices"
	"strings"
	"testing"
	"time"

	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509/pkix"
	"encoding/pem"
)

func selfSigned(t *testing.T, commonName string, names ...string) ([]*x509.Certificate, []byte) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: commonName}, DNSNames: names, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	chain, err := x509.ParseCertificates(der)
	if err != nil {
		t.Fatal(err)
	}
	return chain, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func TestVerify(t *testing.T) {
	const name = "hook.home.svc"
	good, goodCA := selfSigned(t, "good", name)
	other, otherCA := selfSigned(t, "other", "hook.elsewhere.svc")
	old, oldCA := selfSigned(t, name)
	for label, c := range map[string]struct {
		chain  []*x509.Certificate
		bundle []byte
		minor  int
		want   string
	}{
		"fits":                {good, goodCA, 34, ""},
		"during a rotation":   {good, slices.Concat(otherCA, goodCA), 34, ""},
		"another CA":          {good, otherCA, 34, "unknown authority"},
		"no CA":               {good, nil, 34, "holds no certificate"},
		"another name":        {other, otherCA, 34, "valid for hook.elsewhere.svc"},
		"common name on 1.18": {old, oldCA, 18, ""},
		"common name on 1.19": {old, oldCA, 19, "legacy Common Name"},
	} {
		if got := verify(c.chain, c.bundle, name, c.minor); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", label, got, c.want)
		}
	}
}
