package reference

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/manifest"
)

func doc(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, name, rest)
}

func workload(spec string) string {
	return doc("apps/v1", "Deployment", "app", "spec: {template: {metadata: {labels: {app: a, part: web}}, spec: {"+spec+"}}}")
}

func TestDangling(t *testing.T) {
	var (
		account = doc("v1", "ServiceAccount", "app", "")
		secret  = doc("v1", "Secret", "app-auth", "stringData: {password: x}")
		service = doc("v1", "Service", "app-web", "spec: {ports: [{name: web, port: 80}]}")
		serving = workload("containers: [{ports: [{name: web}]}]")
		crd     = doc("apiextensions.k8s.io/v1", "CustomResourceDefinition", "things", "")
	)
	env := func(ref string) string {
		return workload("initContainers: [{env: [{valueFrom: {secretKeyRef: {" + ref + "}}}]}]")
	}
	mount := func(name string) string { return workload("volumes: [{secret: {secretName: " + name + "}}]") }
	binding := func(rest string) string { return doc("rbac.authorization.k8s.io/v1", "RoleBinding", "b", rest) }
	subject := func(name string) string { return "{kind: ServiceAccount, name: " + name + "}" }
	monitor := func(labels, endpoints string) string {
		return doc("monitoring.coreos.com/v1", "PodMonitor", "m",
			"spec: {selector: {matchLabels: {"+labels+"}}, podMetricsEndpoints: ["+endpoints+"]}")
	}
	ingress := func(port string) string {
		return doc("networking.k8s.io/v1", "Ingress", "i", "spec: {defaultBackend: {service: {name: app-web, port: {"+port+"}}}}")
	}
	scaler := func(kind string) string {
		return doc("autoscaling/v2", "HorizontalPodAutoscaler", "h", "spec: {scaleTargetRef: {kind: "+kind+", name: app}}")
	}
	certificate := doc("certs.example/v1", "Certificate", "c", "spec: {secretName: app-tls}")
	injected := doc("v1", "ConfigMap", "x, annotations: {certs.example/inject-ca-from: other/c}", "")
	for name, c := range map[string]struct{ text, want string }{
		"an account":               {account + workload("serviceAccountName: app"), ""},
		"another account":          {account + workload("serviceAccountName: given"), "ServiceAccount ns/app []"},
		"the user's account":       {workload("serviceAccountName: given"), ""},
		"the default account":      {account + workload("serviceAccountName: default"), ""},
		"a subject elsewhere":      {account + binding("subjects: [{kind: ServiceAccount, name: app, namespace: x}]"), "ServiceAccount ns/app []"},
		"a neighbour as a subject": {account + binding("subjects: [{kind: ServiceAccount, name: scraper, namespace: x}]"), ""},
		"another subject":          {account + binding("subjects: ["+subject("old")+"]"), "ServiceAccount ns/app []"},
		"the subject of a part that is off": {
			account + doc("v1", "ServiceAccount", "check", "") + binding("subjects: ["+subject("app")+", "+subject("off")+"]"), "",
		},
		"a role of the other kind":     {doc("v1", "Role", "r", "") + binding("roleRef: {kind: ClusterRole, name: r}"), "Role ns/r []"},
		"the cluster's role":           {doc("v1", "ClusterRole", "app-view", "") + binding("roleRef: {kind: ClusterRole, name: view}"), ""},
		"a key":                        {secret + env("name: app-auth, key: password"), ""},
		"another key":                  {secret + env("name: app-auth, key: token"), "Secret ns/app-auth [token]"},
		"an optional key":              {secret + env("name: app-auth, key: token, optional: true"), ""},
		"a key that a program fills":   {doc("v1", "Secret", "app-auth", "") + env("name: app-auth, key: token"), ""},
		"a Secret under an old name":   {secret + env("name: old, key: password"), "Secret ns/app-auth []"},
		"the user's Secret":            {secret + env("name: given, key: password"), ""},
		"a Secret that a hook makes":   {secret + mount("app-tls"), ""},
		"a Secret with another prefix": {secret + mount("old-auth"), "Secret ns/app-auth []"},
		"an issued Secret":             {certificate + mount("app-tls"), ""},
		"a certificate elsewhere":      {certificate + injected, "Certificate ns/c []"},
		"a Service's port":             {service + ingress("number: 80"), ""},
		"another port":                 {service + ingress("name: http"), "Service ns/app-web [http]"},
		"a probe's number":             {workload("containers: [{livenessProbe: {httpGet: {port: 80}}}]"), ""},
		"a probe's name":               {workload("containers: [{livenessProbe: {httpGet: {port: web}}}]"), "Deployment ns/app [web]"},
		"one port of two":              {serving + monitor("app: a", "{port: web}, {port: metrics}"), ""},
		"no port":                      {serving + monitor("app: a", "{port: metrics}"), "Deployment ns/app [metrics]"},
		"a selector that nearly fits":  {serving + monitor("app: a, part: db", ""), "Deployment ns/app []"},
		"a selector for operands":      {crd + serving + monitor("app: a, part: db", ""), ""},
		"a selector for others":        {serving + monitor("app: dns", ""), ""},
		"a scale target":               {serving + scaler("Deployment"), ""},
		"a target of the other kind":   {serving + scaler("StatefulSet"), "Deployment ns/app []"},
		"fields of the wrong type":     {workload("volumes: 1, containers: [null, [x]]") + monitor("app: 1", "2"), ""},
	} {
		var objects []*unstructured.Unstructured
		for _, d := range manifest.Parse(manifest.File{Text: c.text}) {
			if d.Problem != "" {
				t.Fatalf("%s: %s", name, d.Problem)
			}
			objects = append(objects, &unstructured.Unstructured{Object: d.Fields})
		}
		var got []string
		for _, d := range NewGraph(objects, "ns").Dangling([]string{"given"}) {
			got = append(got, fmt.Sprint(d.Meant, " ", d.Parts))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func objectsOf(text string) (objects []*unstructured.Unstructured) {
	for _, d := range manifest.Parse(manifest.File{Text: text}) {
		objects = append(objects, &unstructured.Unstructured{Object: d.Fields})
	}
	return objects
}

func TestUses(t *testing.T) {
	text := workload("serviceAccountName: app, volumes: [{secret: {secretName: tls, optional: true}}]") +
		doc("certs.example/v1", "Certificate", "c", "spec: {secretName: tls}") +
		doc("v1", "RoleBinding", "b", "roleRef: {kind: ClusterRole, name: r}, subjects: [{kind: ServiceAccount, name: app}]") +
		doc("v1", "RoleBinding", "other", "roleRef: {kind: Role, name: other}, subjects: [{kind: ServiceAccount, name: other}]")
	var got []string
	for _, use := range NewGraph(objectsOf(text), "ns").Uses() {
		got = append(got, fmt.Sprint(use.To, " ", use.Vital))
	}
	const want = "ServiceAccount ns/app true, RoleBinding ns/b false, ClusterRole r false, Secret ns/tls false, Certificate ns/c false"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

func TestNames(t *testing.T) {
	for text, want := range map[string]string{
		workload("imagePullSecrets: [{name: a}], containers: [{name: c}]"):               "[{spec.template.spec.imagePullSecrets[0].name a []}]",
		doc("example.com/v1", "Store", "s", "spec: {auth: [{tokenRef: {name: a}}]}"):     "[{spec.auth[0].tokenRef.name a []}]",
		doc("v1", "Role", "r", "rules: [{resources: [secrets], resourceNames: [a]}]"):    "[{rules[0].resourceNames[0] a [secrets]}]",
		doc("v1", "ConfigMap", "c, namespace: a", "data: {namespace: b, secretName: c}"): "[{metadata.namespace a []}]",
	} {
		if got := fmt.Sprint(Names(objectsOf(text)[0])); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatAPrerequisitePutsInAnotherNamespace(t *testing.T) {
	graph := func(text, namespace string) Graph {
		fields := manifest.Parse(manifest.File{Text: text})[0].Fields
		return NewGraph([]*unstructured.Unstructured{{Object: fields}}, namespace)
	}
	token := func(namespace string) Graph { return graph(doc("v1", "Secret", "token", ""), namespace) }
	for name, c := range map[string]struct {
		volume   string
		supplied []Graph
		want     string
	}{
		"elsewhere":    {"secretName: token", []Graph{token("other")}, "Secret other/token true"},
		"here too":     {"secretName: token", []Graph{token("other"), token("ns")}, ""},
		"optional":     {"secretName: token, optional: true", []Graph{token("other")}, ""},
		"another name": {"secretName: key", []Graph{token("other")}, ""},
	} {
		var got string
		for _, d := range graph(workload("volumes: [{secret: {"+c.volume+"}}]"), "ns").Dangling(nil, c.supplied...) {
			got += fmt.Sprint(d.Meant, " ", d.Supplied)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
