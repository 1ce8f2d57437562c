package diagnose

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// lostData finds objects that an upgrade deleted or damaged.
func lostData(j *judgement) {
	if j.Latest().Failed() {
		return
	}
	for _, s := range j.Check.Survivors {
		if loss(s) == "" {
			continue
		}
		f := Finding{
			Cause: cause.UpgradeDataLost, Object: s.Object, explainsAll: true, unfit: true,
			Details: []string{loss(s)},
			Message: "It was there before the upgrade, and " + loss(s) + ".",
			Hint: "keep each CRD and its stored versions from release to release; " +
				"mark one that leaves the templates with helm.sh/resource-policy: keep",
		}
		// A CRD takes its objects with it.
		if _, group, _ := strings.Cut(s.Object.Name, "."); s.Object.Kind == "CustomResourceDefinition" {
			f.about = []evidence.Ref{{Group: group}}
		} else {
			f.needs = []evidence.Ref{{Group: s.Object.Group}}
		}
		if s.Error != "" {
			// A conversion webhook may be restarting.
			f.Evidence = []Line{{"error", s.Error}}
			f.patience = certificatePatience
		}
		j.add(f)
	}
}

// loss says what has become of an object, unless it is whole.
func loss(s evidence.Survivor) string {
	switch {
	case s.Error != "":
		return "can no longer be read"
	case s.Gone:
		return "the upgrade deleted it"
	case len(s.Missing) > 0:
		return "has lost " + some(s.Missing)
	}
	return ""
}

// oldValues warns of an upgrade that works as it was run, and would fail with --reuse-values.
func oldValues(j *judgement) {
	op := j.Latest()
	if op.Running() || op.Failed() {
		return
	}
	for _, failure := range op.WithOldValues {
		j.add(Finding{
			Cause: cause.UpgradeRejected, Warning: true, Object: j.release(), File: failure.File, Line: failure.Line,
			Message:  "The upgrade fails with --reuse-values, under which the new templates see the old release's defaults.",
			Evidence: []Line{{"error", failure.Message}},
			Hint: "let the templates do without the values that are new, as in (.Values.new).key, " +
				"or tell users to give --reset-then-reuse-values",
		})
	}
}

// storedWithRemovedAPI finds a release that Helm can no longer read, because it was stored with an API that the cluster has since lost.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/action/upgrade.go
func storedWithRemovedAPI(j *judgement) {
	op := j.Latest()
	if !op.Failed() || len(j.Operations) < 2 {
		return
	}
	for _, d := range j.Operations[len(j.Operations)-2].Documents {
		_, served := j.Served.Kind(d.APIVersion, d.Kind)
		// A package that still has the document would fail on any new cluster, and another rule says so.
		still := op.Action != evidence.Uninstall && j.document(d.Ref).APIVersion == d.APIVersion
		if served || still || !j.builtIn(d.Group) || !unmatched(op, d) {
			continue
		}
		why, _ := j.whyUnserved(d.APIVersion, d.Kind)
		j.add(Finding{
			Cause: cause.ManifestAPIUnserved, Object: d.Ref, blocks: true, explainsAll: true,
			Message: fmt.Sprintf("The stored release has it as %s, %s. Helm cannot read that release, so the %s fails.",
				d.APIVersion, why, op.Action),
			Evidence: []Line{location(d), {"error", op.Errors[0]}},
			Hint: "prefer the newer API wherever both are served, or leave the object out a minor before its API goes; " +
				"users who are stranded need the mapkubeapis plugin",
		}.in(d))
	}
}
