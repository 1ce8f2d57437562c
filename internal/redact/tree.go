package redact

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A role is what a key's name says about the values below it.
type role int

const (
	neutral role = iota
	// secretRole holds for all below the key, and secretLeaf only for a value directly under it.
	secretRole
	secretLeaf
	// public names or describes something, even below a secret key.
	public
	// reference points to a Secret, or has a "key" that is a label's or a file's.
	reference
)

// roles match a key in lower case, with only its letters. The first match counts.
var roles = []struct {
	role
	*regexp.Regexp
}{
	{reference, regexp.MustCompile(`^existing.*secret$|(ref|refs|selector|affinity|tolerations|taints|matchexpressions|` +
		`spreadconstraints|volumes|valuefrom|pullsecrets?)$`)},
	{public, regexp.MustCompile(`^(use)?existing|(name|names|namespace|path|file|dir|type|kind|enabled|create|mode|policy|class|` +
		`audience|issuer|ttl|duration|seconds|algorithm|provider|image|repository|registry|tag|host|bypass|labels|annotations|` +
		`apiversion)$|(topology|label|annotation|taint|public|password|token|user|username)keys?$`)},
	{secretRole, regexp.MustCompile(`passw(or)?d|passphrase|pass$|pwd|token|secret|credential|creds|keys?$|keypem|keydata|keystore|` +
		`dsn$|connectionstring|dockerconfig|kubeconfig|license$|salt$|stringdata|authconfig|` +
		`(api|access|private|deploy|signing|ssh)key|key(b|base)$`)},
	{secretLeaf, regexp.MustCompile(`auth$|authorization$|cookie$|webhook(url)?$|^(pat|pin|pw|psk|otp)$|(admin|root|db|user)(pin|pw)$`)},
}

var (
	notALetter = regexp.MustCompile(`[^a-z]+`)
	// abbreviation matches a word that is too short to look for inside others, as in GH_PAT, CI_JOB_JWT_V2 or githubPat.
	abbreviation = regexp.MustCompile(`(?i:(^|[_.-])(pat|pw|pass|jwt|psk|otp|sas|bearer)\d*($|[_.]))|[a-z](Pat|PAT|Pw|Jwt|JWT|Psk|PSK)$`)
	// roleOf remembers the answers, since every change of every object is searched, and they share their keys.
	roleOf sync.Map
)

func classify(key string) role {
	if known, ok := roleOf.Load(key); ok {
		return known.(role)
	}
	word, found := notALetter.ReplaceAllString(strings.ToLower(key), ""), neutral
	for _, each := range roles {
		if each.MatchString(word) {
			found = each.role
			break
		}
	}
	if found == neutral && abbreviation.MatchString(key) {
		found = secretLeaf
	}
	roleOf.Store(key, found)
	return found
}

// A place is where a value stands in a tree of chart values or in an object.
type place struct {
	key  string
	role role
}

func (p place) secret() bool { return p.role == secretRole || p.role == secretLeaf }

func (p place) below(key string) place {
	own := classify(key)
	partOfReference := p.role == reference && (own != secretRole || key == "key" || key == "secret")
	partOfSecret := p.role == secretRole && own == neutral
	if partOfReference || partOfSecret {
		own = p.role
	}
	return place{key, own}
}

// field is the place of one field of a mapping.
func (p place) field(fields map[string]any, key string) place {
	if name, ok := fields["name"].(string); ok && key == "value" {
		return place{key, p.below(name).role} // as in a list of environment variables
	}
	if fields["kind"] == "Secret" && key == "data" {
		return place{key, secretRole}
	}
	return p.below(key)
}

// A rewriter copies a tree that was decoded from JSON or YAML. It may leave key nil.
type rewriter struct {
	key  func(key string, at place) string
	leaf func(value any, at place) any
}

func (w rewriter) copy(value any, at place) any {
	switch value := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(value))
		for i, key := range slices.Sorted(maps.Keys(value)) {
			shown := key
			if w.key != nil {
				shown = w.key(key, at)
			}
			if _, taken := out[shown]; taken {
				shown += strconv.Itoa(i)
			}
			out[shown] = w.copy(value[key], at.field(value, key))
		}
		return out
	case []any:
		out, next := make([]any, len(value)), at
		for i, item := range value {
			text, _ := item.(string)
			if strings.HasPrefix(text, "-") {
				next = at
			}
			out[i] = w.copy(item, next)
			next = at
			if strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ") {
				next = at.below(text) // as in ["--password", "VALUE"]
			}
		}
		return out
	}
	return w.leaf(value, at)
}

// eachLeaf visits the strings, numbers and switches of a tree, as text.
func eachLeaf(tree any, visit func(text string, at place)) {
	rewriter{leaf: func(value any, at place) any {
		if value != nil {
			visit(asText(value), at)
		}
		// A template prints a large number with an exponent.
		if number, ok := value.(float64); ok && fmt.Sprint(number) != asText(number) {
			visit(fmt.Sprint(number), at)
		}
		return nil
	}}.copy(tree, place{})
}

func asText(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(cmp.Or[any](value, ""))
}
