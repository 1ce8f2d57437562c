package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheGuidesMirrorIndexLoads(t *testing.T) {
	_, example, _ := strings.Cut(string(must(os.ReadFile("../../docs/guide.md"))), "# index.yaml\n")
	example, _, _ = strings.Cut(example, "```")
	dir := t.TempDir()
	for name, text := range map[string]string{"index.yaml": example, "install.yaml": "", "mine-1.2.0.tgz": "", "config": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if m, err := readMirror(dir); err != nil || len(m) != 3 {
		t.Errorf("the mirror has %d sources: %v", len(m), err)
	}
}

func TestThePageHasTheLimits(t *testing.T) {
	page := strings.ReplaceAll(string(must(os.ReadFile("../../docs/limits.md"))), ",", "")
	for _, row := range []string{
		fmt.Sprintf("| a download: manifest chart or repository index | %d MiB |", defaultLimits.file>>20),
		fmt.Sprintf("| a git repository with its tree | %d GiB |", defaultLimits.git>>30),
		fmt.Sprintf("| the time to fetch one source | %.0f minutes |", defaultLimits.time.Minutes()),
		fmt.Sprintf("| files in a source's folder | %d |", maxTreeEntries),
		fmt.Sprintf("| a mirror's `index.yaml` | %d MiB |", maxMirrorIndex>>20),
	} {
		if !strings.Contains(page, row) {
			t.Errorf("limits.md, without its commas, lacks %s", row)
		}
	}
}
