package diagnose

import (
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
)

func leaving(kind, namespace string, changes ...func(*evidence.Leftover)) []change {
	return with(then(evidence.Uninstall), func(e *evidence.Evidence) {
		r := evidence.Leftover{Ref: evidence.Ref{Kind: kind, Namespace: namespace, Name: "left"}, Role: evidence.RoleAddon}
		for _, change := range changes {
			change(&r)
		}
		e.Addon.Namespace, e.Workloads, e.Pods, e.Check.Remains = "release", nil, nil, []evidence.Leftover{r}
	})
}

func TestWhoseALeftoverIs(t *testing.T) {
	byAddon := func(r *evidence.Leftover) {
		r.Account, r.ByAddon = evidence.Ref{Kind: "ServiceAccount", Name: "server"}, true
	}
	role := func(role evidence.Role) func(*evidence.Leftover) { return func(r *evidence.Leftover) { r.Role = role } }
	owned := func(o evidence.Owner) func(*evidence.Leftover) {
		return func(r *evidence.Leftover) { r.Owners = []evidence.Owner{o} }
	}
	held := func(finalizers ...string) func(*evidence.Leftover) {
		return func(r *evidence.Leftover) { r.Deleted, r.Finalizers = healthy().Check.Start, finalizers }
	}
	leader := func(r *evidence.Leftover) { r.Leader = true }
	smoke, inUse := role(evidence.RoleSmoke), func(e *evidence.Evidence) { e.Check.SmokeKept = true }
	play(t, map[string]scene{
		"cluster-wide":                {changes: leaving("ClusterRole", "", byAddon), want: "leftover", says: "made by ServiceAccount server"},
		"in the release's namespace":  {changes: leaving("Role", "release"), want: "~leftover", says: "an unknown client"},
		"where its pods ran":          {changes: leaving("Role", "own"), want: "~leftover"},
		"in another namespace":        {changes: leaving("Role", "other"), want: "leftover"},
		"a pod that runs on":          {changes: leaving("Pod", "own"), want: "leftover"},
		"its lock":                    {changes: leaving("ConfigMap", "other", leader, byAddon)},
		"somebody's Lease":            {changes: leaving("Lease", "own")},
		"a Service's Endpoints":       {changes: leaving("Endpoints", "own")},
		"with an owner that is left":  {changes: leaving("Pod", "own", owned(evidence.Owner{Kind: "Job", Present: true}))},
		"owned by a namespace":        {changes: leaving("ClusterRole", "", owned(evidence.Owner{Kind: "Namespace", Present: true})), want: "leftover"},
		"never collected":             {changes: leaving("Role", "own", owned(evidence.Owner{Kind: "Job"})), want: "leftover"},
		"the cluster's, made anew":    {changes: leaving("Pod", "own", owned(evidence.Owner{Controller: true, Existed: true, Present: true}))},
		"the smoke workload's":        {changes: leaving("ConfigMap", "smoke", smoke)},
		"made for a deleted workload": {changes: leaving("ConfigMap", "smoke", smoke, byAddon), want: "leftover"},
		"made for one that is in use": {changes: append(leaving("ConfigMap", "smoke", smoke, byAddon), inUse)},
		"a smoke object that is held": {changes: leaving("Job", "smoke", smoke, held("example.com/a")), want: "uninstall-stuck", says: "example.com/a"},
		"a namespace that stays":      {changes: leaving("Namespace", "", role(evidence.RoleProbe), held()), want: "uninstall-stuck", says: "APIService"},
		"a claim that is in use":      {changes: leaving("PersistentVolumeClaim", "own", held(claimFinalizer)), want: "uninstall-stuck", says: "a pod still"},
	})
}

func TestNothingRunsAfterAnUninstall(t *testing.T) {
	pod := func(phase string) change {
		return func(e *evidence.Evidence) { e.Pods = []evidence.Pod{{Owner: e.Check.Remains[0].Ref, Phase: phase}} }
	}
	operand := func(keep bool) []change {
		owned := func(r *evidence.Leftover) { r.Owners = []evidence.Owner{{Kind: "Cache", Present: true}} }
		return append(leaving("Deployment", "release", owned), pod("Running"), func(e *evidence.Evidence) {
			cache := evidence.Leftover{Ref: evidence.Ref{Kind: "Cache", Name: "default"}, Role: evidence.RoleAddon, Custom: true, Keep: keep}
			e.Check.Remains = append(e.Check.Remains, cache)
		})
	}
	play(t, map[string]scene{
		"a Job that runs on":              {changes: append(leaving("Job", "release"), pod("Running")), want: "leftover"},
		"a Job that has ended":            {changes: append(leaving("Job", "release"), pod("Succeeded")), want: "~leftover"},
		"the operand of its own resource": {changes: operand(false), want: "leftover", says: "the Cache that owns it"},
		"of one that is marked to stay":   {changes: operand(true)},
	})
}

func TestNoHintDeletesData(t *testing.T) {
	hook := func(kind string) []change {
		d := evidence.Document{Ref: evidence.Ref{Kind: kind, Namespace: "own", Name: "left"}, Hooks: []string{"pre-install"}}
		return append(leaving(kind, "own"), shipping(d))
	}
	foreign := func(r *evidence.Leftover) { r.Group = "db.example.com" }
	const leave = "leave it to the user"
	play(t, map[string]scene{
		"a claim":                {changes: leaving("PersistentVolumeClaim", "own"), want: "~leftover", says: leave, avoids: "owner"},
		"a volume":               {changes: leaving("PersistentVolume", ""), want: "~leftover", says: leave, avoids: "owner"},
		"a key":                  {changes: leaving("Secret", "elsewhere"), want: "leftover", says: leave, avoids: "owner"},
		"another project's kind": {changes: leaving("Database", "own", foreign), want: "leftover", says: leave, avoids: "owner"},
		"a key that is a hook":   {changes: hook("Secret"), want: "~leftover", says: leave, avoids: "hook-succeeded"},
		"a Job that is a hook":   {changes: hook("Job"), want: "~leftover", says: "hook-succeeded"},
	})
}

func TestWhatAnUpgradeLost(t *testing.T) {
	found := func(s evidence.Survivor) []change {
		return with(then(evidence.Upgrade), func(e *evidence.Evidence) { e.Check.Survivors = []evidence.Survivor{s} })
	}
	const lost = "upgrade-data-lost"
	play(t, map[string]scene{
		"nothing":    {changes: found(evidence.Survivor{})},
		"the object": {changes: found(evidence.Survivor{Gone: true}), want: lost, says: "deleted it"},
		"a field":    {changes: found(evidence.Survivor{Missing: []string{"spec.size"}}), want: lost, says: "has lost spec.size"},
		"access":     {changes: found(evidence.Survivor{Error: "conversion failed"}), want: lost, says: "conversion failed"},
	})
}

func TestWhatStaysByDesignIsListedAsKept(t *testing.T) {
	claim := evidence.Ref{Kind: "PersistentVolumeClaim", Namespace: "home", Name: "data-web-0"}
	left := func(remains ...evidence.Leftover) []fact {
		return facts(then(evidence.Uninstall), func(e *evidence.Evidence) {
			for _, r := range remains {
				r.Role = evidence.RoleAddon
				e.Check.Remains = append(e.Check.Remains, r)
			}
		})
	}
	in := func(kind string) evidence.Ref { return evidence.Ref{Kind: kind, Namespace: "home", Name: "left"} }
	volume := evidence.Leftover{Ref: evidence.Ref{Kind: "PersistentVolume", Name: "pvc-1"}, Claim: claim}
	try(t, map[string]trial{
		"a StatefulSet's claim":  {left(evidence.Leftover{Ref: claim, StatefulSet: web}, volume), "", "pvc-1: the volume of"},
		"any other claim":        {left(evidence.Leftover{Ref: claim}, volume), "~leftover", ""},
		"a volume on its way":    {left(volume), "", ""},
		"a leader's Lease":       {left(evidence.Leftover{Ref: in("Lease"), ByAddon: true}), "", "leader election"},
		"an issued certificate":  {left(evidence.Leftover{Ref: in("Secret"), Issued: true}), "", "its issuer"},
		"a Secret of its making": {left(evidence.Leftover{Ref: in("Secret")}), "", "keys or credentials"},
		"one among strangers":    {left(evidence.Leftover{Ref: evidence.Ref{Kind: "Secret", Namespace: "other", Name: "key"}}), "leftover", ""},
		"one that a hook renders": {append(left(evidence.Leftover{Ref: in("Secret")}), func(e *evidence.Evidence) {
			last := &e.Operations[len(e.Operations)-1]
			last.Documents = append(last.Documents, evidence.Document{Ref: in("Secret"), APIVersion: "v1", Hooks: []string{"pre-install"}})
		}), "~leftover", "Helm hook"},
		"two hooks": {append(left(evidence.Leftover{Ref: in("Role")}, evidence.Leftover{Ref: in("RoleBinding")}), func(e *evidence.Evidence) {
			last := &e.Operations[len(e.Operations)-1]
			for _, r := range e.Check.Remains {
				last.Documents = append(last.Documents, evidence.Document{Ref: r.Ref, APIVersion: "v1", Hooks: []string{"pre-install"}})
			}
		}), "~leftover", "The same cause holds"},
		"any other object":       {left(evidence.Leftover{Ref: in("ConfigMap")}), "~leftover", ""},
		"a Job that will expire": {left(evidence.Leftover{Ref: in("Job"), Expires: true}), "", "will expire"},
	})
}
