package cluster

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyOrphansAreRemoved(t *testing.T) {
	fakeEngines(t, map[string]string{"docker": `[ "$1" != info ] || echo '{"ServerVersion": "28"}'`})
	made := func(unlocked bool, marks ...string) folder {
		f, err := newFolder()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { f.lock.Close() })
		for _, mark := range marks {
			if err := f.mark(mark); err != nil {
				t.Fatal(err)
			}
		}
		if unlocked {
			f.lock.Close()
		}
		return f
	}
	live, orphan, kept := made(false), made(true), made(true, keptMark)
	stranger := filepath.Join(os.TempDir(), "seatrial-1-2")
	if err := os.Mkdir(stranger, 0o700); err != nil {
		t.Fatal(err)
	}

	if _, err := NewPool(t.Context(), Options{}); err != nil || orphan.has(ownedMark) || !kept.has(ownedMark) {
		t.Errorf("a run must remove the orphan and leave the kept cluster: %v", err)
	}
	if removed, err := Clean(t.Context()); err != nil || !slices.Equal(removed, []string{kept.name()}) {
		t.Errorf("clean removed %v, want only %s: %v", removed, kept.name(), err)
	}
	if _, err := os.Stat(stranger); err != nil || !live.has(ownedMark) {
		t.Errorf("a folder that was no orphan is gone: %v", err)
	}
}
