package cli

import (
	"os"
	"syscall"
	"testing"
	"testing/synctest"
)

func TestASignalToTheProcessAndToItsGroupIsOne(t *testing.T) {
	for second, want := range map[os.Signal]bool{syscall.SIGTERM: true, syscall.SIGINT: false} {
		synctest.Test(t, func(t *testing.T) {
			signals := make(chan os.Signal, 1)
			signals <- second
			if got := onlyEchoes(syscall.SIGTERM, signals); got != want {
				t.Errorf("%v after SIGTERM is an echo: %v, want %v", second, got, want)
			}
		})
	}
}
