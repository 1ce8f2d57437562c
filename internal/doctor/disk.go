package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// disk checks the room that user has in dir.
func disk(user, dir string) check {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(dir, &stat); err != nil {
		return check{status: unknown, topic: "disk", found: fmt.Sprintf("%s uses %s, which cannot be seen from here", user, dir)}
	}
	return free(user, dir, int64(stat.Bavail*uint64(stat.Bsize)))
}

func free(user, dir string, bytes int64) check {
	c := check{warning, "disk", fmt.Sprintf("%s free for %s in %s", size(bytes), user, dir),
		"make room: each Kubernetes version takes about 1 GiB, besides the add-on's images; 'seatrial clean' removes kept clusters"}
	switch {
	case bytes < gib:
		c.status = problem
	case bytes >= 10*gib:
		c.status = fine
		c.fix = ""
	}
	return c
}

// cache checks the folder of the cache, or the one in which a run would make it.
func cache(dir string) check {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return cache(filepath.Dir(dir))
	}
	const writeAndSearch = 3
	if err := syscall.Access(dir+"/", writeAndSearch); err != nil {
		found := fmt.Sprintf("the cache cannot be written in %s: %v", dir, err)
		return check{problem, "disk", found, "set SEATRIAL_CACHE to a folder of your own"}
	}
	return disk("the cache", dir)
}
