package step

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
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

func TestFormerNames(t *testing.T) {
	render := func(names ...string) (r install.Render) {
		for _, name := range names {
			r.Documents = append(r.Documents, install.Document{Document: evidence.Document{Ref: evidence.Ref{Name: name}}})
		}
		return r
	}
	got := formerNames("mine-system", render("mine-webhook", "shared", "mine-webhook"), "elsewhere", render("trial-webhook", "shared"))
	if diff := cmp.Diff([]string{"mine-system", "mine-webhook"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := formerNames("kube-system", render(), "elsewhere", render()); len(got) > 0 {
		t.Errorf("%v is there under any name", got)
	}
}

func TestSchemaOf(t *testing.T) {
	var crd unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(`spec: {group: g, versions: [{name: v1, served: true, schema: {openAPIV3Schema: {description: words,
    properties: {spec: {type: object, properties: {mode: {type: string, enum: [fast]}}}}}}}]}`), &crd.Object); err != nil {
		t.Fatal(err)
	}
	want := []string{"v1", "v1 spec (object)", "v1 spec.mode (fast)", "v1 spec.mode (string)"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(schemaOf(&crd)))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestClaims(t *testing.T) {
	c := claims{home: "home", prerequisites: []string{"certs", "home"}}
	c.claim(evidence.RoleAddon, evidence.Ref{Namespace: "default", Name: "agent"})
	c.claim(evidence.RoleSmoke, evidence.Ref{Namespace: "default", Name: "job"})
	for ref, want := range map[evidence.Ref]evidence.Role{
		{Namespace: "home", Name: "made-at-run-time"}:            evidence.RoleAddon,
		{Name: "cluster-wide"}:                                   evidence.RoleAddon,
		{Namespace: "default", Name: "agent"}:                    evidence.RoleAddon,
		{Namespace: "default", Name: "job-0"}:                    evidence.RoleSmoke,
		{Namespace: cluster.SmokeNamespace, Name: "a"}:           evidence.RoleSmoke,
		{Namespace: "certs", Name: "a"}:                          evidence.RoleCluster,
		{Namespace: "kube-system", Name: "seatrial-probe-1-pod"}: evidence.RoleProbe,
	} {
		if got := c.of(ref); got != want {
			t.Errorf("%s is the %s's, want the %s's", ref, got, want)
		}
	}
}
