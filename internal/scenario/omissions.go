package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// needs words each capability for the list of what was not exercised.
var needs = map[spec.Capability]string{
	spec.RunsPods:        "a running pod",
	spec.NodeAccess:      "a way into the nodes",
	spec.AuditLog:        "the audit log",
	spec.PullsFromMirror: "nodes that pull from Seatrial's mirror",
	spec.Disposable:      "a cluster of Seatrial's own",
}

// NotExercised is the one place that words omissions. All that lacks the same capability makes one line, at the end.
func NotExercised(omissions []evidence.Omission) []string {
	var lines []string
	lacking := map[spec.Capability][]string{}
	for i, o := range omissions {
		switch {
		case slices.Contains(omissions[:i], o):
		case o.Lacks != "":
			lacking[o.Lacks] = append(lacking[o.Lacks], o.What)
		case o.Why != "":
			lines = append(lines, o.What+": "+o.Why)
		default:
			lines = append(lines, o.What)
		}
	}
	for _, capability := range slices.Sorted(maps.Keys(lacking)) {
		lines = append(lines, fmt.Sprintf("all that needs %s: %s", needs[capability], strings.Join(lacking[capability], ", ")))
	}
	return lines
}
