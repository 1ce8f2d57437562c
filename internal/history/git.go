package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A workTree is the top folder of a git checkout. It is only read.
type workTree string

const fetchAdvice = "this clone is shallow: fetch the whole history with its tags, as with fetch-depth: 0 in actions/checkout"

// workTreeOf finds the checkout that holds a file or folder.
func workTreeOf(ctx context.Context, path string) (workTree, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	top, err := workTree(cmp.Or(path, ".")).git(ctx, "rev-parse", "--show-toplevel")
	return workTree(strings.TrimSuffix(top, "\n")), err
}

func (w workTree) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", string(w), "--literal-pathspecs", "--no-optional-locks"}, args...)...)
	// Inside a git hook these are set, and would override the folder.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return "", fmt.Errorf("git %s in %s: %s", args[0], w, strings.TrimSpace(string(exit.Stderr)))
	} else if err != nil {
		return "", fmt.Errorf("git %s in %s: %w", args[0], w, err)
	}
	return string(out), nil
}

// names runs a command whose output is names that each end with a zero byte.
func (w workTree) names(ctx context.Context, args ...string) ([]string, error) {
	out, err := w.git(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

func (w workTree) isShallow(ctx context.Context) bool {
	out, _ := w.git(ctx, "rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(out) == "true"
}

// relative returns git's name for a path in the checkout.
func (w workTree) relative(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	name, err := filepath.Rel(string(w), resolved)
	if err != nil || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is outside the checkout %s", path, w)
	}
	return filepath.ToSlash(name), nil
}

// has reports whether a revision has a file or folder.
func (w workTree) has(ctx context.Context, revision, name string) (bool, error) {
	found, err := w.names(ctx, "ls-tree", "-z", "--name-only", revision, "--", name)
	return len(found) > 0, err
}

// read returns a file as it was at a revision, or nil if it was not there.
func (w workTree) read(ctx context.Context, revision, name string) ([]byte, error) {
	if has, err := w.has(ctx, revision, name); !has {
		return nil, err
	}
	text, err := w.git(ctx, "cat-file", "blob", revision+":"+name)
	return []byte(text), err
}

// differences lists the tracked files at or below name that are not as they were at a revision. A move gives both names.
func (w workTree) differences(ctx context.Context, revision, name string) ([]string, error) {
	return w.names(ctx, "diff", "-z", "--name-only", "--no-renames", revision, "--", name)
}
