package cause

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/docs"
)

func TestManualListsExactlyTheCauses(t *testing.T) {
	var headings []string
	for _, m := range regexp.MustCompile(`(?m)^### (.*)$`).FindAllStringSubmatch(docs.Causes, -1) {
		headings = append(headings, m[1])
	}
	if diff := cmp.Diff(IDs(), headings); diff != "" {
		t.Errorf("docs/causes.md (-code +manual):\n%s", diff)
	}
}

func TestEachPageIsOneWholeSection(t *testing.T) {
	for _, id := range IDs() {
		page, ok := Page(id)
		if !ok || !strings.HasPrefix(page, id+"\n\n") || strings.Contains(page, "##") ||
			strings.Count(page, "\n- Not counted: ") != 1 || strings.Count(page, "\n- Fix: ") != 1 {
			t.Errorf("Page(%q) = %q, %v", id, page, ok)
		}
	}
}

func TestNoPageForOtherNames(t *testing.T) {
	for _, id := range []string{"", "webhook", "Life cycle", "crashloop\n"} {
		if page, ok := Page(id); ok {
			t.Errorf("Page(%q) = %q, want none", id, page)
		}
	}
}
