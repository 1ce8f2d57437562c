package images

import (
	"errors"
	"fmt"
	"os"
)

// maxBytes bounds a layer, an unpacked archive and an engine's export.
const maxBytes = 32 << 30

var errTooLarge = fmt.Errorf("it is larger than the limit of %d GiB", maxBytes>>30)

// scratch returns a file without a name, which goes with the process however that ends.
// It is here because /tmp may be memory.
func (c cache) scratch() (*os.File, error) {
	if err := os.MkdirAll(c.tempDir(), 0o700); err != nil {
		return nil, unwritten(err)
	}
	f, err := os.CreateTemp(c.tempDir(), "archive")
	if err != nil {
		return nil, unwritten(err)
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// A spool writes a bounded amount to a file in the cache, and remembers why it stopped.
type spool struct {
	file *os.File
	room int64
	err  error
}

func (s *spool) Write(p []byte) (int, error) {
	if s.room -= int64(len(p)); s.room < 0 {
		s.err = errTooLarge
		return 0, s.err
	}
	n, err := s.file.Write(p)
	s.err = unwritten(err)
	return n, s.err
}
