package history

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// A tag is a git tag that ends with a version.
type tag struct {
	name string
	// prefix is what comes before the version, such as "mine-" or "charts/mine/".
	prefix  string
	version *semver.Version
	// commit, reached and ahead are known only in a checkout. HEAD descends from a tag that is reached,
	// and a tag that is ahead descends from HEAD. A tag of HEAD itself is both.
	commit         string
	reached, ahead bool
}

var tagPattern = regexp.MustCompile(`^(|.*?[-_/@])(v?\d+\.\d+(?:\.\d+)?(?:-[\w.-]+)?(?:\+[\w.-]+)?)$`)

// versionTags returns the tags that have a version, the highest first.
func versionTags(names []string) (tags []tag) {
	for _, name := range names {
		if match := tagPattern.FindStringSubmatch(name); match != nil {
			if version, err := semver.NewVersion(match[2]); err == nil {
				tags = append(tags, tag{name: name, prefix: match[1], version: version})
			}
		}
	}
	slices.SortStableFunc(tags, func(a, b tag) int { return b.version.Compare(a.version) })
	return tags
}

func (t tag) isRelease() bool { return t.version.Prerelease() == "" }

func (t tag) atHead() bool { return t.reached && t.ahead }

// subject returns the words that say what a tag is a release of, without those that only say that it is a chart.
func subject(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-_/@", r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		return word == "helm" || word == "chart" || word == "charts" || word == "release"
	}), "-")
}

// core returns the release that a pre-release leads to.
func core(v *semver.Version) *semver.Version {
	return semver.New(v.Major(), v.Minor(), v.Patch(), "", "")
}
