package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A workTree is a git checkout. It is only read, though git fetches what a partial clone lacks.
type workTree struct {
	*history
	top string
	// err is the first failure. All answers after it are empty, so nothing that was concluded holds unless it is nil.
	err error
}

const fetchAdvice = "this clone is shallow: fetch the whole history with its tags, as with fetch-depth: 0 in actions/checkout"

// workTreeOf finds the checkout that holds a file or folder.
func (h *history) workTreeOf(place string) (*workTree, error) {
	if info, err := os.Stat(place); err == nil && !info.IsDir() {
		place = filepath.Dir(place)
	}
	top, err := (&workTree{history: h, top: cmp.Or(place, ".")}).try("rev-parse", "--show-toplevel")
	return &workTree{history: h, top: strings.TrimSuffix(top, "\n")}, err
}

// git runs a command that must succeed.
func (w *workTree) git(args ...string) (out string) {
	if w.err == nil {
		out, w.err = w.try(args...)
	}
	return out
}

func (w *workTree) try(args ...string) (string, error) {
	cmd := exec.CommandContext(w.ctx, "git", append([]string{"-C", w.top, "--literal-pathspecs", "--no-optional-locks"}, args...)...)
	// Inside a git hook these are set, and would override the folder.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	if w.offline {
		cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=file")
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return "", fmt.Errorf("git %s in %s: %s", args[0], w.top, strings.TrimSpace(string(exit.Stderr)))
	} else if err != nil {
		return "", fmt.Errorf("git %s in %s: %w", args[0], w.top, err)
	}
	return string(out), nil
}

// names runs a command whose output is names that each end with a zero byte.
func (w *workTree) names(args ...string) []string {
	return strings.FieldsFunc(w.git(args...), func(r rune) bool { return r == 0 })
}

func (w *workTree) isShallow() bool {
	out, _ := w.try("rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(out) == "true"
}

func (w *workTree) isDetached() bool {
	out, _ := w.try("rev-parse", "--symbolic-full-name", "HEAD")
	return strings.TrimSpace(out) == "HEAD"
}

// listTags returns the tags that have a version, the highest first.
func (w *workTree) listTags(context.Context) ([]tag, error) {
	commits := func(filter ...string) map[string]string {
		// An annotated tag's commit comes before the tag's own object.
		const format = "--format=%(refname:strip=2) %(*objectname) %(objectname)"
		found := map[string]string{}
		for line := range strings.Lines(w.git(append([]string{"for-each-ref", format, "refs/tags"}, filter...)...)) {
			fields := strings.Fields(line)
			found[fields[0]] = fields[1]
		}
		return found
	}
	all := commits()
	reached := commits("--merged=HEAD")
	ahead := commits("--contains=HEAD")
	tags := versionTags(slices.Sorted(maps.Keys(all)))
	for i, t := range tags {
		tags[i].commit = all[t.name]
		tags[i].reached = reached[t.name] != ""
		tags[i].ahead = ahead[t.name] != ""
	}
	return tags, w.err
}

// relative returns git's name for a path in the checkout.
func (w *workTree) relative(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	name, err := filepath.Rel(w.top, resolved)
	if err != nil || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is outside the checkout %s", path, w.top)
	}
	return filepath.ToSlash(name), nil
}

// has reports whether a revision has a file or folder.
func (w *workTree) has(revision, name string) bool {
	return w.git("ls-tree", "-z", "--name-only", revision, "--", name) != ""
}

// read returns a file as it was at a revision, or nil if it was not there.
func (w *workTree) read(revision, name string) []byte {
	if !w.has(revision, name) {
		return nil
	}
	return []byte(w.git("cat-file", "blob", revision+":"+name))
}

// differences lists the tracked files at or below names that are not as they were at a revision. A move gives both names.
func (w *workTree) differences(revision string, names ...string) []string {
	return w.names(append([]string{"diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", revision, "--"}, names...)...)
}

// untracked lists the new files at or below names that git does not ignore.
func (w *workTree) untracked(names ...string) []string {
	return w.names(append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, names...)...)
}

// changedLines returns the lines that the tracked files at or below names have gained and lost since a revision.
func (w *workTree) changedLines(revision string, names ...string) (added, removed []string) {
	patch := w.git(append([]string{
		"diff", "--no-ext-diff", "--no-color", "--unified=0", "--output-indicator-new=>", "--output-indicator-old=<", revision, "--",
	}, names...)...)
	for line := range strings.Lines(patch) {
		switch line[0] {
		case '>':
			added = append(added, line)
		case '<':
			removed = append(removed, line)
		}
	}
	return added, removed
}

// movedFrom returns the name that a file or folder had at a revision, or "" if it has not moved since.
func (w *workTree) movedFrom(revision, name string) string {
	moves := w.names("diff", "-z", "--name-status", "--find-renames", "--diff-filter=R", revision, "--")
	for move := range slices.Chunk(moves, 3) { // its status, the old name and the new one
		below, inside := strings.CutPrefix("/"+move[2]+"/", strings.TrimSuffix(path.Join("/", name), "/")+"/")
		if old, alike := strings.CutSuffix("/"+move[1]+"/", "/"+below); inside && alike {
			return path.Clean(strings.TrimPrefix(old, "/"))
		}
	}
	return ""
}

// complete makes a partial clone fetch the files of a commit, which it would not do for another clone that asks for them.
// A diff asks for all that it needs at once.
func (w *workTree) complete(commit string) error {
	missing, err := w.try("rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit)
	if err != nil || missing == "" {
		return err
	}
	empty, err := w.try("hash-object", "-t", "tree", os.DevNull)
	if err == nil {
		_, err = w.try("diff-tree", "-r", "--shortstat", strings.TrimSpace(empty), commit)
	}
	return err
}
