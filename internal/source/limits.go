package source

import (
	"fmt"
	"time"
)

// limits bound the download of one source.
type limits struct {
	time time.Duration
	file int64 // a manifest, a chart or a repository's index
	git  int64 // a repository's objects and its tree together
}

var defaultLimits = limits{time: 5 * time.Minute, file: 100 << 20, git: 2 << 30}

func tooLarge(limit int64) error {
	return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
}
