package providers

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/engine/enginetest"
)

func TestEachRowIsCompleteAndDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, p := range All {
		if p.Name == "" || seen[p.Name] || p.Summary == "" || len(p.Capabilities) == 0 || p.Open == nil || p.UsesEngine == nil {
			t.Errorf("this row is incomplete, or its name is taken: %+v", p)
		}
		if !strings.Contains(string(page), "\n| `"+p.Name+"`") {
			t.Errorf("docs/limits.md has no row for %s", p.Name)
		}
		seen[p.Name] = true
	}
}

const docker = `[ "$1" != info ] || echo '{"ServerVersion": "28"}'`

// leave makes a folder as a killed run leaves it.
func leave(t *testing.T, create func(context.Context) (folder.Folder, error), kept bool) folder.Folder {
	t.Helper()
	f, err := create(t.Context())
	if err == nil && kept {
		err = f.Keep()
	}
	if err != nil || f.Unlock() != nil {
		t.Fatal(err)
	}
	return f
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func newPool(t *testing.T, name string) {
	t.Helper()
	p, _ := Lookup(name)
	if _, err := p.NewPool(t.Context(), cluster.Options{}); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyOrphansAreRemoved(t *testing.T) {
	enginetest.Install(t, map[string]string{"docker": docker})
	live, err := folder.ForContainers(t.Context())
	stranger := filepath.Join(os.TempDir(), "seatrial-1-2")
	if err := errors.Join(err, os.Mkdir(stranger, 0o700)); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = live.Unlock() }()
	orphan, files, kept := leave(t, folder.ForContainers, false), leave(t, folder.New, false), leave(t, folder.ForContainers, true)

	if newPool(t, "kind"); exists(orphan.Path) || exists(files.Path) || !exists(kept.Path) {
		t.Error("a run must remove the orphans and leave the kept cluster")
	}
	if removed, err := Clean(t.Context()); err != nil || !slices.Equal(removed, []string{kept.Name()}) {
		t.Errorf("clean removed %v, want only %s: %v", removed, kept.Name(), err)
	}
	if !exists(stranger) || !exists(live.Path) {
		t.Error("a folder that was no orphan is gone")
	}
}

func TestFilesAreRemovedWithoutAnEngine(t *testing.T) {
	enginetest.Install(t, nil)
	files := leave(t, folder.New, false)
	if removed, err := Clean(t.Context()); err != nil || !slices.Equal(removed, []string{files.Name()}) || exists(files.Path) {
		t.Errorf("clean removed %v: %v", removed, err)
	}

	// Only its folder leads to a cluster's containers, so that must stay.
	files, nodes := leave(t, folder.New, false), leave(t, folder.ForContainers, false)
	if newPool(t, "api"); exists(files.Path) || !exists(nodes.Path) {
		t.Error("a run on api must remove the folder without containers, and only that")
	}
	if _, err := Clean(t.Context()); err == nil || !strings.Contains(err.Error(), nodes.Name()) || !exists(nodes.Path) {
		t.Errorf("clean gives %v", err)
	}
}
