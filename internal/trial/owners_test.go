package trial

import (
	"testing"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
)

func TestOwners(t *testing.T) {
	c := Owners{home: "home", prerequisites: []string{"certs", "home"}}
	c.Claim(evidence.RoleAddon, evidence.Ref{Namespace: "default", Name: "agent"})
	c.Claim(evidence.RoleSmoke, evidence.Ref{Namespace: "default", Name: "job"})
	for ref, want := range map[evidence.Ref]evidence.Role{
		{Namespace: "home", Name: "made-at-run-time"}:            evidence.RoleAddon,
		{Name: "cluster-wide"}:                                   evidence.RoleAddon,
		{Namespace: "default", Name: "agent"}:                    evidence.RoleAddon,
		{Namespace: "default", Name: "job-0"}:                    evidence.RoleSmoke,
		{Namespace: cluster.SmokeNamespace, Name: "a"}:           evidence.RoleSmoke,
		{Namespace: "certs", Name: "a"}:                          evidence.RoleCluster,
		{Namespace: "kube-system", Name: "seatrial-probe-1-pod"}: evidence.RoleProbe,
	} {
		if got := c.Of(ref); got != want {
			t.Errorf("%s is the %s's, want the %s's", ref, got, want)
		}
	}
}
