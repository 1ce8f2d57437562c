package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
)

// problems gathers errors, so that a user can mend several at once.
type problems []error

// add keeps err unless it is nil or already there, and reports whether it is an error.
func (p *problems) add(err error) bool {
	const limit = 1000
	if group, ok := err.(interface{ Unwrap() []error }); ok { // A wrapped group stays whole, to keep its prefix.
		for _, member := range group.Unwrap() {
			p.add(member)
		}
	} else if err != nil && len(*p) < limit && !slices.ContainsFunc(*p, func(e error) bool { return e.Error() == err.Error() }) {
		*p = append(*p, err)
	}
	return err != nil
}

// err returns nil where nothing went wrong.
func (p problems) err() error {
	if len(p) == 0 {
		return nil
	}
	return p
}

func (p problems) Unwrap() []error { return p }

func (p problems) Error() string {
	const shown = 20
	lines := lists.Map(p[:min(len(p), shown)], error.Error)
	if len(p) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(p)-shown))
	}
	return strings.Join(lines, "\n")
}
