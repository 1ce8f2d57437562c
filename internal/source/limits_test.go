package source

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestThePageHasTheLimits(t *testing.T) {
	page := strings.ReplaceAll(string(must(os.ReadFile("../../docs/files.md"))), ",", "")
	for _, row := range []string{
		fmt.Sprintf("| a download: manifest chart or repository index | %d MiB |", defaultLimits.file>>20),
		fmt.Sprintf("| a git repository with its tree | %d GiB |", defaultLimits.git>>30),
		fmt.Sprintf("| the time to fetch one source | %.0f minutes |", defaultLimits.time.Minutes()),
		fmt.Sprintf("| files in a source's folder | %d |", maxTreeEntries),
		fmt.Sprintf("| a mirror's `index.yaml` | %d MiB |", maxMirrorIndex>>20),
	} {
		if !strings.Contains(page, row) {
			t.Errorf("files.md, without its commas, lacks %s", row)
		}
	}
}
