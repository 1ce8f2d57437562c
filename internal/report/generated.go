package report

import (
	"regexp"
	"strings"
)

var (
	uuid     = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	namePart = regexp.MustCompile(`-[a-z0-9]+`)
	// Kubernetes and kustomize draw suffixes and hashes from an alphabet without vowels. A CronJob appends the time.
	generatedPart = regexp.MustCompile(`^-([bcdfghjklmnpqrstvwxz2456789]{5,10}|[0-9a-f]{7,})$`)
)

// stem gives an object with * for each part of its name that differs from one install to the next:
// "Pod a/web-*-*" for "Pod a/web-7d4b9c8f6d-x2x5k".
func stem(object string) string {
	return namePart.ReplaceAllStringFunc(uuid.ReplaceAllString(object, "*"), func(part string) string {
		// The one common word that has no vowel either.
		if generatedPart.MatchString(part) && !strings.HasPrefix(part, "-http") {
			return "-*"
		}
		return part
	})
}
