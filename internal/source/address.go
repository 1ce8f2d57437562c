package source

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
)

var (
	// userinfo matches "user:password@". Its first alternative is for a password with an unescaped slash.
	// It tells that from a host, a port and a path with "@" in it, because a port is a number.
	userinfo   = regexp.MustCompile(`(://)(?:[^/\s:@\[]*:(?:\d*[^/\s\d@][^/\s@]*)?/\S*|[^/\s]*)@`)
	commitLike = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
)

func isOCI(address string) bool { return strings.HasPrefix(address, "oci://") }

// canonical gives the spellings of a source one form, which can still be fetched.
func canonical(s spec.Source) spec.Source {
	s.Repo = strings.TrimRight(s.Repo, "/")
	if isOCI(s.Repo) {
		s.URL = s.Repo + "/" + s.Chart
		s.Repo = ""
		s.Chart = ""
	}
	if isOCI(s.URL) {
		s.URL = strings.TrimRight(s.URL, "/")
		dir, last := path.Split(s.URL)
		if chart, tag, ok := strings.Cut(last, ":"); ok && dir != "oci://" && !strings.Contains(last, "@") {
			s.URL = dir + chart
			s.Version = strings.ReplaceAll(tag, "_", "+")
		}
	}
	if s.Dir = path.Clean(strings.Trim(s.Dir, "/")); s.Dir == "." {
		s.Dir = ""
	}
	return s
}

// publicName names s without the credentials that its address may hold.
func publicName(s spec.Source) string {
	s.URL = masked(s.URL)
	s.Repo = masked(s.Repo)
	s.Git = masked(s.Git)
	return s.String()
}

// masked removes the user and the password from every address in text, and masks what its query holds.
func masked(text string) string { return redact.URLs(withoutUser(text)) }

func withoutUser(address string) string { return userinfo.ReplaceAllString(address, "$1") }

// sameAddress compares addresses but for credentials, the host's case, a trailing slash,
// and the abbreviation of a commit in the path.
func sameAddress(a, b string) bool {
	return slices.EqualFunc(segments(a), segments(b), sameRef)
}

func segments(address string) []string {
	address = withoutUser(address)
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		u.Host = strings.ToLower(u.Host)
		u.Fragment = ""
		address = u.String()
	}
	return strings.Split(strings.TrimRight(address, "/"), "/")
}

func sameRepository(a, b string) bool {
	trim := func(s string) string { return strings.TrimSuffix(strings.TrimRight(s, "/"), ".git") }
	return sameAddress(trim(a), trim(b))
}

// sameRef reports whether a and b are equal, or one is a full commit and the other its abbreviation.
func sameRef(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return a == b || commitLike.MatchString(a) && isFullCommit(b) && strings.HasPrefix(b, a)
}

func isFullCommit(ref string) bool {
	return (len(ref) == 40 || len(ref) == 64) && commitLike.MatchString(ref)
}
