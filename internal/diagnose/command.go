package diagnose

import (
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// nothingInstalled finds an install command that succeeded and put nothing into the cluster.
func nothingInstalled(j *judgement) {
	op := j.Latest()
	if !op.Unrendered || op.Action != evidence.Install || op.Failed() || j.withheld() {
		return
	}
	var earlier, sinceRemoval []evidence.Ref
	for _, each := range j.Operations {
		if each.Start.Before(j.removal()) {
			earlier = append(earlier, each.Appeared...)
		} else {
			sinceRemoval = append(sinceRemoval, each.Appeared...)
		}
	}
	// An add-on with no workloads may be whole from what its uninstall keeps, such as CRDs.
	mayHaveStayed := len(earlier) > 0 && !slices.ContainsFunc(earlier, evidence.Ref.Serves)
	if mayHaveStayed || slices.ContainsFunc(sinceRemoval, isContent) {
		return
	}
	j.add(Finding{
		Cause: cause.InvalidDocument, Object: j.release(), blocks: true, lacksProof: true,
		Message:  "The install command succeeded, and nothing of the add-on appeared in the cluster. A namespace does not count.",
		Evidence: []Line{{"output", "under logs/ in the cell's evidence"}},
		Hint:     "make the command install into the cluster that KUBECONFIG names, and exit with another status than 0 when it fails",
	})
}

// isContent reports whether an object is more than a namespace, and what the cluster makes by itself.
func isContent(r evidence.Ref) bool {
	return r.Kind != "Namespace" && r.Kind != "Lease" && !inEveryNamespace(r)
}

// commandNotRun says why the user's command could not do its work, which is no fault of the add-on.
func (j *judgement) commandNotRun() string {
	failure, _ := lists.Find(j.Latest().Failures, func(f evidence.Failure) bool { return f.Kind == evidence.NotRun })
	return failure.Message
}
