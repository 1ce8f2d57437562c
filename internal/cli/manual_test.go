package cli

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestManualHasEveryCommandAndFlag(t *testing.T) {
	data, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	manual := string(data)
	var documented, actual []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(-[^`]+)` \\| ([a-z, ]+) \\|").FindAllStringSubmatch(manual, -1) {
		for command := range strings.SplitSeq(row[2], ", ") {
			documented = append(documented, command+" "+row[1])
		}
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `seatrial ([^`]+)` \\|").FindAllStringSubmatch(manual, -1) {
		documented = append(documented, row[1])
	}
	flag := regexp.MustCompile(`(?m)^ +(-\S+(?: \S+)*)  `)
	for _, cmd := range newRoot(lab{}).Commands() {
		actual = append(actual, cmd.Use)
		for _, usage := range flag.FindAllStringSubmatch(cmd.Flags().FlagUsages(), -1) {
			actual = append(actual, cmd.Name()+" "+usage[1])
		}
		if !strings.Contains(cmd.Example, "seatrial "+cmd.Name()) {
			t.Errorf("%s --help has no example", cmd.Name())
		}
	}
	slices.Sort(documented)
	slices.Sort(actual)
	if diff := cmp.Diff(actual, documented); diff != "" {
		t.Errorf("docs/commands.md (-code +manual):\n%s", diff)
	}
}
