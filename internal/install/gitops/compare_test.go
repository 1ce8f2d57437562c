package gitops

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/install"
)

const (
	deployment  = "apiVersion: apps/v1\nkind: Deployment\n"
	statefulSet = "apiVersion: apps/v1\nkind: StatefulSet\n"
	service     = "apiVersion: v1\nkind: Service\n"
	secret      = "apiVersion: v1\nkind: Secret\n"
	webhooks    = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingWebhookConfiguration\n"
	clusterRole = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\n"
	crd         = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
	permit      = "apiVersion: example.com/v1\nkind: Permit\n"

	ownsWebhook = `{f:webhooks: {'k:{"name":"a"}': {f:name: {}, f:rules: {}, f:clientConfig: {f:url: {}}}}}`
	ownsPorts   = `{f:spec: {f:ports: {'k:{"port":80,"protocol":"TCP"}': {f:port: {}, f:targetPort: {}}}}}`
)

func containers(list string) string { return "spec: {template: {spec: {containers: [" + list + "]}}}" }

func TestCompare(t *testing.T) {
	for name, c := range map[string]struct {
		kind, rendered, live string
		// owned is Argo CD's entry in managedFields.
		owned      string
		serverSide bool
		want       string
	}{
		"defaults and additions": {
			kind: deployment, rendered: containers("{name: a}"), live: containers("{name: a, imagePullPolicy: Always}, {name: proxy}"),
		},
		"quantities": {
			kind:     deployment,
			rendered: containers("{name: a, resources: {limits: {cpu: 1000m, memory: 1024Mi}, requests: {cpu: 0.5}}}"),
			live:     containers(`{name: a, resources: {limits: {cpu: "1", memory: 1Gi}, requests: {cpu: 500m}}}`),
		},
		"empty fields of a built-in kind": {
			kind: deployment, rendered: containers(`{name: a, env: [], args: null, stdin: false, workingDir: ""}`), live: containers("{name: a}"),
		},
		"a null that becomes the default": {
			kind: deployment, rendered: "spec: {replicas: null}", live: "spec: {replicas: 1}", owned: "{f:spec: {f:replicas: {}}}",
		},
		"replicas that an autoscaler sets": {
			kind: deployment, rendered: "spec: {replicas: 1}", live: "spec: {replicas: 3}", want: "spec.replicas 1 3",
		},
		"a rewritten image": {
			kind: deployment, rendered: containers("{name: a, image: one}"), live: containers("{name: a, image: two}"),
			want: `spec.template.spec.containers[0].image "one" "two"`,
		},
		"a field that the server drops": {
			kind: deployment, rendered: "spec: {replica: 2}", live: "spec: {replicas: 1}", want: "spec.replica 2 ",
		},
		"status": {kind: permit, rendered: "status: {phase: New}", live: "status: {phase: Done}"},
		"claim templates": {
			kind: statefulSet, rendered: "spec: {volumeClaimTemplates: [{metadata: {name: a}}]}", owned: "{f:spec: {}, f:other: {}}",
			live: "spec: {volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, status: {phase: Pending}}]}",
		},
		"a caBundle that is left out, and a default in a list without keys": {
			kind: webhooks, rendered: "webhooks: [{name: a, clientConfig: {url: u}, rules: [{resources: [pods]}]}]", owned: ownsWebhook,
			live: "webhooks: [{name: a, clientConfig: {url: u, caBundle: Y2E=}, rules: [{resources: [pods], scope: '*'}]}]",
		},
		"a placeholder for a caBundle": {
			kind: webhooks, rendered: "webhooks: [{name: a, clientConfig: {caBundle: Cg==}}]", owned: ownsWebhook,
			live: "webhooks: [{name: a, clientConfig: {caBundle: Y2E=}}]", want: `webhooks[0].clientConfig.caBundle "Cg==" "Y2E="`,
		},
		"an empty caBundle": {
			kind: webhooks, rendered: `webhooks: [{name: a, clientConfig: {caBundle: ""}}]`, owned: ownsWebhook,
			live: "webhooks: [{name: a, clientConfig: {caBundle: Y2E=}}]", want: `webhooks[0].clientConfig.caBundle  "Y2E="`,
		},
		"an empty targetPort": {
			kind: service, rendered: "spec: {ports: [{port: 80, targetPort: null}]}", owned: ownsPorts,
			live: "spec: {clusterIP: 10.0.0.1, ports: [{port: 80, protocol: TCP, targetPort: 80}]}",
		},
		"an aggregated role without rules": {kind: clusterRole, rendered: "aggregationRule: {}", live: "aggregationRule: {}\nrules: [{verbs: [get]}]"},
		"an aggregated role with empty rules": {
			kind: clusterRole, rendered: "rules: []", live: "rules: [{verbs: [get]}]", owned: "{f:aggregationRule: {}}", want: "rules  a list of 1",
		},
		"a role with no rules":       {kind: clusterRole, rendered: "rules: []", live: "rules: null"},
		"stringData, and added keys": {kind: secret, rendered: "stringData: {a: one, b: ''}", live: "data: {a: b25l, b: '', c: dHdv}"},
		"a rewritten Secret": {
			kind: secret, rendered: "stringData: {a: one}", live: "data: {a: dHdv}", want: "data.a a secret value a secret value",
		},
		"a rewritten custom field": {
			kind: permit, rendered: "spec: {lifetime: 1h}", live: "spec: {lifetime: 1h0m0s, added: true}", want: `spec.lifetime "1h" "1h0m0s"`,
		},
		"defaults in a custom list": {kind: permit, rendered: "spec: {to: [{name: a}]}", live: "spec: {to: [{name: a, weight: 1}]}"},
		"a false that a CRD drops": {
			kind: crd, rendered: "spec: {preserveUnknownFields: false}", live: "spec: {scope: Cluster}", want: "spec.preserveUnknownFields false ",
		},
		"server side: claim templates": {
			kind: statefulSet, serverSide: true, rendered: "spec: {volumeClaimTemplates: [{metadata: {name: a}}]}",
			live:  "spec: {volumeClaimTemplates: [{kind: PersistentVolumeClaim, metadata: {name: a}, status: {phase: Pending}}]}",
			owned: "{f:spec: {f:volumeClaimTemplates: {}}}", want: `spec.volumeClaimTemplates[0].kind  "PersistentVolumeClaim"`,
		},
		"server side: a list with keys": {
			kind: service, serverSide: true, rendered: "spec: {ports: [{port: 80}]}", owned: ownsPorts,
			live: "spec: {ports: [{port: 81, protocol: TCP}, {port: 80, protocol: TCP, nodePort: 30000}]}",
		},
		"server side: an empty caBundle": {
			kind: webhooks, serverSide: true, rendered: `webhooks: [{name: a, clientConfig: {caBundle: ""}}]`, owned: ownsWebhook,
			live: "webhooks: [{name: a, clientConfig: {caBundle: Y2E=}}]",
		},
		"server side: defaults in a custom list without keys": {
			kind: permit, serverSide: true, rendered: "spec: {to: [{name: a}]}", live: "spec: {to: [{name: a, weight: 1}]}",
			owned: "{f:spec: {f:to: {}}}", want: "spec.to[0].weight  1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := parse(t, c.kind+"metadata: {name: a}\n"+c.rendered)[0]
			metadata := "metadata: {name: a, namespace: own, labels: {added: by-another}"
			if c.owned != "" {
				metadata += ", managedFields: [{manager: argocd-controller, fieldsV1: " + c.owned + "}]"
			}
			live := parse(t, c.kind+metadata+"}\n"+c.live)[0].Object
			noteApplied(t, live, d)
			mismatches, err := Compare(d, live, c.serverSide)
			var got []string
			for _, m := range mismatches {
				got = append(got, fmt.Sprint(m.Path, " ", m.Rendered, " ", m.Live))
			}
			if err != nil || strings.Join(got, "; ") != c.want {
				t.Errorf("got %q and %v, want %q", got, err, c.want)
			}
		})
	}
}

func noteApplied(t *testing.T, live *unstructured.Unstructured, d install.Document) {
	t.Helper()
	applied, err := json.Marshal(d.Object)
	if err != nil {
		t.Fatal(err)
	}
	live.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(applied)})
}

func parse(t *testing.T, texts ...string) []install.Document {
	t.Helper()
	documents := install.Parse(install.File{Name: "all.yaml", Text: strings.Join(texts, "\n---\n")})
	for _, d := range documents {
		if d.Problem != "" {
			t.Fatalf("line %d %s", d.Line, d.Problem)
		}
	}
	return documents
}
