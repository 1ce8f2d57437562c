package progress

import (
	"os"
	"strings"
	"testing"
)

func TestColour(t *testing.T) {
	tty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skipf("no terminal: %v", err)
	}
	defer tty.Close()
	t.Setenv("TERM", "xterm")
	if _, ok := terminal(tty); !ok {
		t.Skip("/dev/ptmx is no terminal on this system")
	}
	t.Setenv("NO_COLOR", "")
	if !newScreen(tty, tty).colour || newScreen(tty, &strings.Builder{}).colour {
		t.Error("want colour on a terminal, and nowhere else")
	}
	t.Setenv("NO_COLOR", "1")
	if newScreen(tty, tty).colour {
		t.Error("colour in spite of NO_COLOR")
	}
}
