package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// withEvidence moves the test into a folder that holds the shards a and b.
func withEvidence(t *testing.T) {
	t.Helper()
	a, b := twoShards()
	t.Chdir(filepath.Dir(saved(t, a, b)[0]))
	put(t, "a/cells/1/logs/pod.log", "one")
	put(t, "b/cells/2/evidence.json", "two")
	put(t, "b/cells/unlisted/evidence.json", "of an earlier run")
}

func TestMergeCopiesEvidence(t *testing.T) {
	for _, out := range []string{"out", "a", "a/../a/", "."} {
		withEvidence(t)
		put(t, filepath.Join(out, "cells/2/old.log"), "of an earlier merge")
		put(t, filepath.Join(out, "cells/notes.txt"), "mine")
		if _, err := Merge(out, []string{"a", "b"}); err != nil {
			t.Fatal(err)
		}
		want := map[string]string{"1/logs/pod.log": "one", "2/evidence.json": "two", "notes.txt": "mine"}
		if diff := cmp.Diff(want, contents(t, filepath.Join(out, "cells"))); diff != "" {
			t.Errorf("into %s (-want +got):\n%s", out, diff)
		}
	}
}

func TestMergeFollowsNoLinkOutOfItsFolders(t *testing.T) {
	for link, target := range map[string]string{
		"b/cells/2/log": "../../../private/2/key", "b/cells/2": "../../private/2", "b/cells": "../private", "out/cells": "../private",
	} {
		withEvidence(t)
		put(t, "private/2/key", "canary")
		put(t, "out/notes.txt", "mine")
		if err := os.RemoveAll(link); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
		if _, err := Merge("out", []string{"a", "b"}); err == nil || !strings.Contains(err.Error(), "copying the evidence of") {
			t.Errorf("%s: got %v", link, err)
		}
		for name, text := range contents(t, "out") {
			if text == "canary" {
				t.Errorf("%s: the private file is in %s", link, name)
			}
		}
		if diff := cmp.Diff(map[string]string{"2/key": "canary"}, contents(t, "private")); diff != "" {
			t.Errorf("%s: the private folder changed:\n%s", link, diff)
		}
	}
}
