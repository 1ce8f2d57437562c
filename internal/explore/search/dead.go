package search

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/explore/reads"
	"github.com/seatrial/seatrial/internal/explore/setting"
)

// A ValuesFile is a chart's values.yaml, which says what it offers its users.
type ValuesFile struct {
	// Values is the text of values.yaml.
	Values []byte
	// Subcharts are the keys whose values belong to another chart.
	Subcharts []string
}

var (
	// forParents are the top keys that Helm or a parent chart reads.
	forParents = []string{"global", "tags", "exports", "enabled"}
	// retired matches a comment which says that its value does nothing here.
	retired = regexp.MustCompile(`(?i)deprecat|unused|not (yet |currently )?(used|implemented)|no longer|no effect|ignored|legacy|obsolete|` +
		`compatib|parent chart|umbrella`)
	notAValue = regexp.MustCompile(`^(\W|_|x-)`)
)

// offered visits the keys of values.yaml that are meant for the chart's own templates. visit says whether to go below one.
func (o ValuesFile) offered(visit func(p reads.Path, key, value *yaml.Node) bool) {
	var walk func(reads.Path, *yaml.Node)
	walk = func(at reads.Path, mapping *yaml.Node) {
		for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
			key, value := mapping.Content[i], mapping.Content[i+1]
			elsewhere := len(at) == 0 && (slices.Contains(forParents, key.Value) || slices.Contains(o.Subcharts, key.Value))
			copied := value.Anchor != "" || value.Kind == yaml.AliasNode
			disowned := notAValue.MatchString(key.Value) || retired.MatchString(key.HeadComment+key.LineComment+value.LineComment)
			if !elsewhere && !copied && !disowned && visit(at.Child(key.Value), key, value) {
				walk(at.Child(key.Value), value)
			}
		}
	}
	var document yaml.Node
	if yaml.Unmarshal(o.Values, &document) == nil && len(document.Content) > 0 {
		walk(nil, document.Content[0])
	}
}

func hasAnchor(node *yaml.Node) bool {
	return node.Anchor != "" || slices.ContainsFunc(node.Content, hasAnchor)
}

// dead finds the values that no template can read. A mapping of which nothing is read counts once, or as its only key.
func (s *Search) dead(file ValuesFile) (dead []evidence.IgnoredValue) {
	file.offered(func(p reads.Path, key, value *yaml.Node) bool {
		// A comment may show how to use it in a string for tpl.
		if slices.ContainsFunc(s.Chart.Conditions, p.Overlaps) || bytes.Contains(file.Values, []byte("Values."+strings.Join(p, "."))) {
			return true
		}
		if s.Chart.Uses.CanRead(p) {
			onlyTested := setting.Customary(p) && value.Kind != yaml.ScalarNode && s.Chart.Uses.OnlyTests(p)
			if onlyTested {
				dead = append(dead, evidence.IgnoredValue{Path: p.String(), Line: key.Line, Tested: true})
			}
			return !onlyTested
		}
		if hasAnchor(value) {
			return false
		}
		if oneKey := value.Kind == yaml.MappingNode && len(value.Content) == 2; oneKey && !setting.Customary(p) && len(s.undeclaredLike(p)) == 0 {
			return true
		}
		ignored := evidence.IgnoredValue{Path: p.String(), Line: key.Line}
		// A key in another of the chart's sections is that section's own.
		near := slices.DeleteFunc(s.undeclaredLike(p), func(other reads.Path) bool {
			_, declared := setting.At(s.Chart.Defaults, other.Parent())
			return declared && !other.Parent().Overlaps(p.Parent())
		})
		if len(near) > 0 {
			ignored.Instead = near[0].String()
		}
		if s.Chart.Uses.Tpl && !setting.Customary(p) && !setting.NamesAField(p) && ignored.Instead == "" {
			ignored.Doubt = "the chart calls tpl, so the value may be there for the user's own strings to read"
		}
		dead = append(dead, ignored)
		return false
	})
	return dead
}

// undeclaredLike lists the keys that templates read, that values.yaml lacks, and that look like a slip for p.
func (s *Search) undeclaredLike(p reads.Path) (near []reads.Path) {
	for _, use := range s.Chart.Uses.All {
		if _, declared := setting.At(s.Chart.Defaults, use.Path); declared || !use.Exact() || use.Path[0] == "global" {
			continue
		}
		a, b := strings.ToLower(p.Key()), strings.ToLower(use.Path.Key())
		misspelt := levenshtein.ComputeDistance(a, b) <= min(2, len(a)/4) || len(b) > 4 && (strings.Contains(a, b) || strings.Contains(b, a))
		misplaced := a == b && (p.Parent().Overlaps(use.Path.Parent()) || len(p) > 1 && len(p) == len(use.Path) && p[0] == use.Path[0])
		if misplaced || misspelt && slices.Equal(p.Parent(), use.Path.Parent()) {
			near = append(near, use.Path)
		}
	}
	return near
}
