package cache

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
)

func TestLockExcludesUntilItIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		held, err := TryLock(dir)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := TryLock(dir); err == nil {
			t.Error("the folder was locked twice")
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Lock(cancelled, dir); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled wait gave %v", err)
		}
		go func() {
			synctest.Wait()
			_ = held.Close()
		}()
		next, err := Lock(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		_ = next.Close()
	})
}

func TestMemoRemembersResultsAndFinalFailures(t *testing.T) {
	for outcome, want := range map[error]int{nil: 1, io.EOF: 1, io.ErrClosedPipe: 2} {
		m, runs := Memo[int]{Final: io.EOF}, 0
		for range 2 {
			got, err := m.Do(t.Context(), "key", func(context.Context) (int, error) { runs++; return 7, outcome })
			if got != 7 || !errors.Is(err, outcome) {
				t.Errorf("%v: got %d, %v", outcome, got, err)
			}
		}
		if runs != want {
			t.Errorf("%v: the work ran %d times, want %d", outcome, runs, want)
		}
	}
}

func TestMemoDoesNotPassOnACancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Memo[int]
		first, cancel := context.WithCancel(t.Context())
		go func() {
			_, _ = m.Do(first, "key", func(ctx context.Context) (int, error) { <-ctx.Done(); return 0, ctx.Err() })
		}()
		synctest.Wait()
		go func() {
			synctest.Wait()
			cancel()
		}()
		if got, err := m.Do(t.Context(), "key", func(context.Context) (int, error) { return 7, nil }); got != 7 || err != nil {
			t.Errorf("got %d, %v", got, err)
		}
	})
}

func TestFilesArePrivateAndLeaveNothingBehind(t *testing.T) {
	d := Dir(t.TempDir())
	scratch, err := d.Scratch()
	if err := errors.Join(err, d.Write(d.Path("a", "b"), []byte("text"))); err != nil {
		t.Fatal(err)
	}
	defer scratch.Close()
	if info, err := os.Stat(d.Path("a", "b")); err != nil || info.Mode() != 0o600 || info.Size() != 4 {
		t.Errorf("got %v, %v", info, err)
	}
	if left, err := os.ReadDir(d.Path("tmp")); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
	if err := d.Write(d.Path("a", "b", "c"), nil); err == nil || !strings.Contains(err.Error(), "writing to the cache") {
		t.Errorf("a write below a file gave %v", err)
	}
}
