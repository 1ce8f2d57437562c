package cause

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/docs"
)

// Page returns the manual's section on a cause, headed by its ID, and whether there is such a cause.
func Page(id string) (string, bool) {
	if !slices.Contains(IDs(), id) {
		return "", false
	}
	_, rest, found := strings.Cut(docs.Causes, "\n### "+id+"\n")
	if !found {
		return "", false
	}
	section, _, _ := strings.Cut(rest, "\n##")
	return id + "\n\n" + strings.TrimSpace(section) + "\n", true
}
