package folder

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/internal/cache"
)

// The marker of a parked cluster ends with its expiry, in nanoseconds of Unix time.
// Whoever removes that marker has the cluster: a run that takes it up, or the watcher that deletes it.
const parkedUntil = "parked-until-"

// Park protects the cluster from other runs' clean-up for a while, and returns the path of its marker.
func (f Folder) Park(idle time.Duration) (marker string, err error) {
	name := parkedUntil + strconv.FormatInt(time.Now().Add(idle).UnixNano(), 10)
	return f.File(name), f.mark(name)
}

// parked returns the marker of a cluster that is parked and has not expired, or "".
func (f Folder) parked() string {
	entries, _ := os.ReadDir(f.Path) // one that has just gone is not parked
	for _, entry := range entries {
		digits, found := strings.CutPrefix(entry.Name(), parkedUntil)
		if expiry, err := strconv.ParseInt(digits, 10, 64); found && err == nil && time.Now().UnixNano() < expiry {
			return entry.Name()
		}
	}
	return ""
}

// Parked lists the user's own parked clusters, unlocked. The one that expires last comes first.
func Parked() (folders []Folder) {
	entries, _ := os.ReadDir(os.TempDir()) // without that folder there is none
	for _, entry := range entries {
		f := Folder{Path: filepath.Join(os.TempDir(), entry.Name())}
		// Anybody can make a folder there, and a kubeconfig can name a program to run.
		if namePattern.MatchString(entry.Name()) && isOwn(entry) && f.parked() != "" {
			folders = append(folders, f)
		}
	}
	slices.SortFunc(folders, func(a, b Folder) int { return cmp.Compare(b.parked(), a.parked()) })
	return folders
}

func isOwn(entry os.DirEntry) bool {
	info, err := entry.Info()
	if err != nil || !info.IsDir() {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

// Claim locks a parked cluster and ends its parking. It reports false if somebody else was first.
func (f Folder) Claim() (Folder, bool) {
	var err error
	if f.lock, err = cache.TryLock(f.Path); err != nil {
		return f, false
	}
	if marker := f.parked(); marker == "" || os.Remove(f.File(marker)) != nil {
		_ = f.Unlock() // closing a folder loses nothing
		return f, false
	}
	return f, true
}
