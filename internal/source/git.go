package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/spec"
)

// plainRef leaves out whatever git would read as an option, a refspec or a revision expression.
var plainRef = regexp.MustCompile(`^[^-+\x00-\x20:*?~^\[\\][^\x00-\x20:*?~^\[\\]*$`)

func checkGit(s spec.Source) error {
	switch {
	case strings.HasPrefix(s.Git, "-"):
		return errors.New("the address of a git repository cannot start with a dash")
	case s.Ref != "" && !plainRef.MatchString(s.Ref):
		return fmt.Errorf("%q is not a tag, branch or commit", s.Ref)
	case s.Dir != "" && !filepath.IsLocal(s.Dir):
		return fmt.Errorf("the folder %q is outside the repository", s.Dir)
	}
	return nil
}

// fromGit checks out the whole tree of one commit, since links and kustomize bases reach outside s.Dir.
func (f *Fetcher) fromGit(ctx context.Context, s spec.Source) (Local, error) {
	if commitLike.MatchString(s.Ref) { // a commit never changes
		if local, err := f.cache.recall(ctx, s); err == nil && strings.HasPrefix(local.Path, f.cache.treePath(s.Ref)) {
			return local, nil
		}
	}
	var local Local
	err := f.cache.InTemp(func(dir string) error {
		repo := clone{remote: s.Git, dir: dir}
		var commit string
		err := withinSize(ctx, dir, f.limits.git, func(ctx context.Context) (err error) {
			commit, err = repo.checkOut(ctx, cmp.Or(s.Ref, "HEAD"))
			return err
		})
		if err != nil {
			return err
		}
		local.Digest, err = digestOf(ctx, filepath.Join(repo.tree(), s.Dir), repo.tree())
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("commit %s has no %s", commit, s.Dir)
		} else if err != nil {
			return errors.New(strings.ReplaceAll(err.Error(), repo.tree()+string(filepath.Separator), ""))
		}
		s.Ref = cmp.Or(s.Ref, commit)
		local.Name = publicName(s)
		local.Path = filepath.Join(f.cache.treePath(commit), s.Dir)
		return f.keepTree(ctx, repo, commit, local)
	})
	return local, err
}

// keepTree moves a checkout into the cache. A sound one that is there already stays, as it may be in use.
func (f *Fetcher) keepTree(ctx context.Context, repo clone, commit string, local Local) error {
	target := f.cache.treePath(commit)
	if err := cache.Move(repo.tree(), target); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if digest, err := digestOf(ctx, local.Path, ""); err == nil && digest == local.Digest {
		return nil
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if err := os.Rename(target, filepath.Join(repo.dir, "damaged")); err != nil {
		return err
	}
	return os.Rename(repo.tree(), target)
}

// Tags lists the tags of a git repository.
func (f *Fetcher) Tags(ctx context.Context, address string) (tags []string, err error) {
	s := spec.Source{Git: address}
	if err := checkGit(s); err != nil {
		return nil, err
	}
	if f.offline && !filepath.IsAbs(address) {
		return nil, errors.New("the tags of a git repository cannot be listed offline")
	}
	ctx, cancel := context.WithTimeout(ctx, f.limits.time)
	defer cancel()
	err = f.cache.InTemp(func(dir string) error {
		listed, err := clone{remote: address, dir: dir}.git(ctx, "ls-remote", "--tags", "--refs", "origin")
		for line := range strings.Lines(listed) {
			_, tag, _ := strings.Cut(strings.TrimSpace(line), "refs/tags/")
			tags = append(tags, tag)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", publicName(s), err)
	}
	return tags, nil
}

// repositoryEnv matches what git sets for a hook. It would aim our commands at the user's repository.
var repositoryEnv = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|` +
	`OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|SHALLOW_FILE|PREFIX)=`)

// A clone is a temporary copy of a git repository.
type clone struct {
	remote string
	dir    string
}

func (c clone) tree() string { return filepath.Join(c.dir, "tree") }

// checkOut writes the files of ref to c.tree and returns its commit.
func (c clone) checkOut(ctx context.Context, ref string) (string, error) {
	if err := os.Mkdir(c.tree(), 0o700); err != nil {
		return "", err
	}
	if _, err := c.git(ctx, "init", "--quiet", "--template="); err != nil {
		return "", err
	}
	revision := "FETCH_HEAD"
	_, err := c.git(ctx, "fetch", "--quiet", "--depth=1", "--no-tags", "--", "origin", ref)
	if err != nil && commitLike.MatchString(ref) {
		// No server resolves an abbreviated commit, and some refuse a full one. The history has it.
		revision = ref
		_, err = c.git(ctx, "fetch", "--quiet", "--filter=blob:none", "--tags", "--", "origin", "+refs/heads/*:refs/remotes/origin/*")
	}
	if err != nil {
		return "", err
	}
	commit, err := c.git(ctx, "rev-parse", "--verify", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("the repository has no commit %s: %w", ref, err)
	}
	_, err = c.git(ctx, "checkout", "--quiet", "--detach", commit)
	return commit, err
}

func (c clone) git(ctx context.Context, args ...string) (string, error) {
	debuglog.From(ctx).Debug("calling git", "command", args[0])
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"--git-dir", filepath.Join(c.dir, "git"), "--work-tree", c.tree(),
		"-c", "remote.origin.url=" + c.remote, // never written to disk: it may hold a password
		"-c", "core.hooksPath=" + os.DevNull, "-c", "core.autocrlf=false", "-c", "core.fsmonitor=false",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), repositoryEnv.MatchString),
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
		"GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_LFS_SKIP_SMUDGE=1")
	// In a session of its own, ssh has no terminal to prompt on, and git's children end with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("the git program is not installed; install it, or list this source in --mirror")
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) { // a shared ssh connection outlives git
		return "", fmt.Errorf("git %s: %w: %.500s", args[0], err, masked(strings.TrimSpace(stderr.String())))
	}
	return strings.TrimSpace(string(out)), nil
}

// withinSize runs work, and ends it if dir grows beyond limit. Git has no such limit of its own.
func withinSize(ctx context.Context, dir string, limit int64, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	for {
		select {
		case err := <-done:
			if err == nil && diskUsage(dir) > limit {
				return tooLarge(limit)
			}
			return err
		case <-time.After(2 * time.Second):
			if diskUsage(dir) > limit {
				cancel()
				<-done
				return tooLarge(limit)
			}
		}
	}
}

// diskUsage is an estimate: it passes over the files that git removes while they are counted.
func diskUsage(dir string) (total int64) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if e.Type() == fs.ModeDir {
			total += diskUsage(filepath.Join(dir, e.Name()))
		} else if info, err := e.Info(); err == nil {
			total += info.Size()
		}
	}
	return total
}
