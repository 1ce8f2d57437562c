package progress

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/seatrial/seatrial/internal/diagnose"
)

// A screen writes lines that stay and, on a terminal, lines that are redrawn below them.
type screen struct {
	steps, results io.Writer
	// size is nil where lines cannot be redrawn.
	size   func() (width, height int)
	colour bool
	drawn  bool
	err    error
}

func newScreen(steps, results io.Writer) screen {
	s := screen{steps: steps, results: results}
	if fd, ok := terminal(steps); ok && os.Getenv("CI") == "" {
		s.size = func() (int, int) {
			width, height, err := term.GetSize(fd)
			if err != nil || width < 2 || height < 3 {
				return 80, 24
			}
			return width, height
		}
	}
	_, ok := terminal(results)
	s.colour = ok && os.Getenv("NO_COLOR") == ""
	return s
}

func terminal(w io.Writer) (fd int, ok bool) {
	f, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	return int(f.Fd()), term.IsTerminal(int(f.Fd()))
}

func (s *screen) live() bool { return s.size != nil }

func (s *screen) note(line string) { s.write(s.steps, "     "+line+"\n") }

func (s *screen) result(v diagnose.Verdict, text string) {
	if s.colour {
		const red, green, yellow = 31, 32, 33
		colour := yellow
		if v == diagnose.Fail {
			colour = red
		} else if v.OK() && v != diagnose.Known {
			colour = green
		}
		word, rest, _ := strings.Cut(text, " ")
		text = fmt.Sprintf("\x1b[1;%dm%s\x1b[0m %s", colour, word, rest)
	}
	s.write(s.results, text)
}

// draw shows as much of lines as fits. It leaves the cursor above them, so that erase
// never removes a line that someone else has written in between.
func (s *screen) draw(lines []string) {
	width, height := s.size()
	lines = lines[:min(len(lines), height-2)]
	var b strings.Builder
	for _, line := range lines {
		if runes := []rune(line); len(runes) >= width {
			line = string(runes[:width-2]) + "…"
		}
		b.WriteString("\n\x1b[K" + line)
	}
	s.write(s.steps, fmt.Sprintf("%s\x1b[%dA\r", b.String(), len(lines)))
	s.drawn = true
}

func (s *screen) erase() {
	if s.drawn {
		s.write(s.steps, "\r\x1b[J")
		s.drawn = false
	}
}

func (s *screen) write(w io.Writer, text string) {
	if _, err := io.WriteString(w, text); err != nil && s.err == nil {
		s.err = fmt.Errorf("showing progress: %w", err)
	}
}
