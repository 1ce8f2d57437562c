package existing

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/cluster"
)

func plain(kindAndName string) string { return object(kindAndName, "", "") }

func by(kindAndName string, managers ...string) string {
	return object(kindAndName, "managedFields: [{manager: "+strings.Join(managers, "}, {manager: ")+"}]", "")
}

func ownedBy(kindAndName, owner string) string {
	return object(kindAndName, "ownerReferences: [{uid: "+owner+"}]", "")
}

func webhooks(name string, services ...string) string {
	var list []string
	for _, service := range services {
		list = append(list, "{clientConfig: {service: {namespace: team, name: "+service+"}}}")
	}
	return object("ValidatingWebhookConfiguration "+name, "", "webhooks: ["+strings.Join(list, ", ")+"]")
}

var (
	team     = plain("Namespace team")
	home     = plain("Namespace home")
	crd      = plain("CustomResourceDefinition routes.net.test")
	operator = object("Deployment home/operator", "", "spec: {template: {spec: {containers: [{name: c, command: [/bin/router]}]}}}")
)

func TestTheCleanUpRemovesOnlyWhatIsTheRunsOwn(t *testing.T) {
	for name, test := range map[string]struct {
		before, run, meanwhile []string
		unlistable, left       string
	}{
		"all that the run has created": {
			before: []string{team, plain("ConfigMap team/theirs")}, run: []string{home, crd, plain("Route home/r"), plain("ConfigMap team/ours")},
			left: "team theirs",
		},
		"what its objects own": {
			run: []string{home, operator}, meanwhile: []string{ownedBy("ReplicaSet home/rs", "operator"), ownedBy("Pod home/pod", "rs")},
		},
		"what the cluster puts into each namespace": {
			run: []string{home},
			meanwhile: []string{
				by("ConfigMap home/ca", "mesh"), by("ConfigMap seatrial-smoke/ca", "mesh"), by("ConfigMap seatrial-unrelated/ca", "mesh"),
				by("ConfigMap home/root", "kube-controller-manager"),
			},
		},
		"what its programs make": {
			run: []string{home, crd, operator}, meanwhile: []string{by("ConfigMap home/state", "router"), by("Route team/default", "router")},
		},
		"a program that is known by its writes to the run's objects": {
			before: []string{by("ConfigMap team/old", "injector")}, run: []string{home, crd, operator, plain("ConfigMap home/ours")},
			meanwhile: []string{
				by("ConfigMap home/ours", "client", "injector", "kubectl-create"), by("Route team/default", "client"),
				by("ConfigMap home/injected", "injector"), by("ConfigMap home/theirs", "kubectl-create"),
			},
			left: "home injected old theirs",
		},
		"a program whose name others use": {
			before: []string{object("Pod team/theirs", "", "spec: {containers: [{name: router}]}")},
			run:    []string{home, operator}, meanwhile: []string{by("ConfigMap home/state", "router")},
			left: "home state theirs",
		},
		"another's object in its namespace": {
			run: []string{home, operator}, meanwhile: []string{by("ConfigMap home/theirs", "kubectl-create")}, left: "home theirs",
		},
		"another's object in a namespace for the checks": {
			meanwhile: []string{plain("ConfigMap seatrial-smoke/theirs")}, left: "seatrial-smoke theirs",
		},
		"another's object of its CRD, which its program has touched": {
			run: []string{home, crd, operator}, meanwhile: []string{by("Route team/theirs", "kubectl-create", "router")},
			left: "routes.net.test theirs",
		},
		"a kind that cannot be listed": {
			run: []string{home, crd, plain("Route team/ours")}, unlistable: "routes",
			left: "home routes.net.test seatrial-smoke seatrial-unrelated",
		},
		"webhooks": {
			before: []string{team, webhooks("older", "ours")}, run: []string{plain("Service team/ours")},
			meanwhile: []string{
				plain("Service team/policy"), webhooks("registered", "ours"),
				webhooks("colleagues", "policy"), webhooks("early", "absent"), webhooks("mixed", "ours", "policy"),
			},
			left: "colleagues early mixed older policy team",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := borrow(t, test.before...)
			s.run(test.run...)
			s.others(test.meanwhile...)
			s.unlistable = test.unlistable
			s.must(s.Delete())
			if left := s.names(); !slices.Equal(left, strings.Fields(test.left)) {
				t.Errorf("the cluster has %v, want [%s]", left, test.left)
			}
		})
	}
}

func TestNoWriteReachesWhatIsNotTheRunsOwn(t *testing.T) {
	const (
		teams = "/api/v1/namespaces/team"
		helm4 = `{"kind": "Namespace", "metadata": {"name": "team", "labels": {"name": "team"}}}`
	)
	for _, test := range []struct {
		method, path, body string
		refused, changes   bool
	}{
		{method: "PATCH", path: teams + "/configmaps/ours", changes: true},
		{method: "DELETE", path: "/api/v1/namespaces/home/pods/pod", changes: true},
		{method: "DELETE", path: teams + "/configmaps/theirs", body: `{"dryRun": ["All"]}`},
		{method: "POST", path: teams + "/configmaps/theirs/token"},
		{method: "PATCH", path: teams, body: helm4},
		{method: "PATCH", path: teams, body: strings.Replace(helm4, `{"name": "team"}`, `{"policy": "strict"}`, 1), refused: true},
		{method: "PATCH", path: teams + "/configmaps/theirs", refused: true},
		{method: "PUT", path: teams + "/configmaps/theirs/status", refused: true},
		{method: "POST", path: teams + "/configmaps/theirs/eviction", refused: true},
		{method: "DELETE", path: teams + "/configmaps", refused: true},
		{method: "DELETE", path: teams, refused: true},
		{method: "PATCH", path: "/apis/net.test/v1/namespaces/home/routes/late", refused: true},
		{method: "DELETE", path: "/api/v1/namespaces/home", refused: true},
		{method: "DELETE", path: "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/routes.net.test", refused: true},
	} {
		t.Run(test.method+test.path, func(t *testing.T) {
			s := borrow(t, team, plain("ConfigMap team/theirs"))
			s.run(home, crd, operator, plain("ConfigMap team/ours"))
			s.others(plain("Route home/late"), ownedBy("ReplicaSet home/rs", "operator"), ownedBy("Pod home/pod", "rs"))
			err := s.cluster.Client.CoreV1().RESTClient().Verb(test.method).AbsPath(test.path).Body([]byte(test.body)).Do(t.Context()).Error()
			if errors.Is(err, cluster.ErrForeign) != test.refused || (err != nil) != test.refused || (s.Refused() != nil) != test.refused {
				t.Errorf("the error is %v", err)
			}
			if len(s.changed) > 0 != test.changes || s.Made(types.UID("theirs")) {
				t.Errorf("it has changed %v, and the ledger has %v", s.changed, s.names())
			}
		})
	}
}
