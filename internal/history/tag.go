package history

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// A tag is a git tag that ends with the version of a release.
type tag struct {
	name string
	// prefix is what comes before the version, such as "mine-" or "charts/mine/".
	prefix  string
	version *semver.Version
}

// tagPattern matches no pre-release.
var tagPattern = regexp.MustCompile(`^(|.*?[-_/@])(v?\d+\.\d+(?:\.\d+)?(?:\+[\w.-]+)?)$`)

// releaseTags returns the tags of releases, the highest version first.
func releaseTags(names []string) (tags []tag) {
	for _, name := range names {
		if match := tagPattern.FindStringSubmatch(name); match != nil {
			if version, err := semver.NewVersion(match[2]); err == nil {
				tags = append(tags, tag{name, match[1], version})
			}
		}
	}
	slices.SortStableFunc(tags, func(a, b tag) int { return b.version.Compare(a.version) })
	return tags
}

func (t tag) ref() string { return "refs/tags/" + t.name }

// subject returns the words that say what a tag is a release of, without those that only say that it is a chart.
func subject(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-_/@", r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		return word == "helm" || word == "chart" || word == "charts" || word == "release"
	}), "-")
}
