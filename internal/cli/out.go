package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/report"
)

// An Out is the folder of a report. No other run can have it until it is released.
type Out struct {
	Dir  string
	lock io.Closer
	made bool
}

// TakeOut locks the folder given, or else the default one, and withdraws the report of an earlier run.
// It refuses a folder where the report would replace another program's files.
func TakeOut(given string) (*Out, error) {
	out, err := lockOut(given)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(report.Withdraw(out.Dir), report.CheckFolder(out.Dir)); err != nil {
		out.Release()
		return nil, err
	}
	return out, nil
}

func lockOut(given string) (*Out, error) {
	out := &Out{Dir: cmp.Or(given, os.Getenv("SEATRIAL_OUT"))}
	var err error
	if artifacts := os.Getenv("ARTIFACTS"); out.Dir == "" && artifacts != "" {
		out.Dir, err = newFolder(filepath.Join(artifacts, "seatrial"))
		out.made = true
	} else {
		out.Dir = cmp.Or(out.Dir, "seatrial-out")
		_, absent := os.Stat(out.Dir)
		out.made = absent != nil
		err = os.MkdirAll(out.Dir, 0o755)
	}
	if err != nil {
		return nil, fmt.Errorf("making the folder for the report: %w", err)
	}
	out.lock, err = cache.TryLock(out.Dir)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("another run is writing to %s: give each run an --out of its own", out.Dir)
	}
	return out, err
}

// newFolder makes the first of base, base-2 and so on that does not exist. All the tools and runs of a CI job share $ARTIFACTS.
func newFolder(base string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(base), 0o755); err != nil {
		return "", err
	}
	for dir, next := base, 2; ; next++ {
		if err := os.Mkdir(dir, 0o755); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		dir = fmt.Sprintf("%s-%d", base, next)
	}
}

// Release lets other runs have the folder. One that was made for nothing is removed.
func (o *Out) Release() {
	if o.made {
		_ = os.Remove(o.Dir) // This fails where the run has written anything.
	}
	_ = o.lock.Close() // Nothing was written through it.
}

// WithdrawReport leaves no earlier verdict in the folder of a run that could not start, unless another run has that folder.
func WithdrawReport(given string) {
	if out, err := TakeOut(given); err == nil {
		out.Release()
	}
}
