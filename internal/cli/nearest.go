package cli

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// nearest returns the valid name that is most like the one asked for.
func nearest(asked string, valid []string) string {
	asked = strings.ToLower(asked)
	return slices.MinFunc(valid, func(a, b string) int {
		return levenshtein.ComputeDistance(asked, a) - levenshtein.ComputeDistance(asked, b)
	})
}
