package setting

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/explore/reads"
)

// A Chart is what is known of a chart's values before any render.
type Chart struct {
	// Defaults are those of values.yaml. Given are the user's, which are not varied.
	Defaults, Given map[string]any
	// Schema is values.schema.json, if there is one.
	Schema []byte
	Uses   reads.Uses
	// Conditions are the values that turn subcharts on.
	Conditions []reads.Path
}

// At returns the value at a path in a tree.
func At(tree map[string]any, p reads.Path) (value any, found bool) {
	value = tree
	for _, key := range p {
		mapping, _ := value.(map[string]any)
		if value, found = mapping[key]; !found {
			return nil, false
		}
	}
	return value, true
}

// Walk visits every value of a tree in the order of the keys, a mapping before what it holds.
func Walk(tree map[string]any, visit func(reads.Path, any)) {
	var walk func(reads.Path, map[string]any)
	walk = func(at reads.Path, mapping map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(mapping)) {
			visit(at.Child(key), mapping[key])
			below, _ := mapping[key].(map[string]any)
			walk(at.Child(key), below)
		}
	}
	walk(nil, tree)
}

// current is the value that holds when nothing is varied.
func (c Chart) current(p reads.Path) any {
	if given, found := At(c.Given, p); found {
		return given
	}
	value, _ := At(c.Defaults, p)
	return value
}

// free reports whether a value may be varied: the user has not given it, and nothing above it is other than a mapping.
func (c Chart) free(p reads.Path) bool {
	for i := 1; i < len(p); i++ {
		given, isGiven := At(c.Given, p[:i])
		if _, isMapping := c.current(p[:i]).(map[string]any); !isMapping && c.current(p[:i]) != nil || isGiven && given == nil {
			return false
		}
	}
	_, given := At(c.Given, p)
	return !given
}

// Declares reports whether values.yaml has a key, if only with no value.
func (c Chart) Declares(p reads.Path) bool {
	_, found := At(c.Defaults, p)
	return found || len(p) == 0
}

// Knows reports whether the templates can read all the values, and the user has given none of them.
func (c Chart) Knows(values Values) bool {
	return !slices.ContainsFunc(values, func(v Value) bool {
		isCondition := slices.ContainsFunc(c.Conditions, func(p reads.Path) bool { return slices.Equal(p, v.Path) })
		return !c.free(v.Path) || !isCondition && !c.Uses.CanRead(v.Path)
	})
}

// paths lists the keys of values.yaml, and then those that only the templates name.
func (c Chart) paths() (paths []reads.Path) {
	Walk(c.Defaults, func(p reads.Path, _ any) { paths = append(paths, p) })
	for _, use := range c.Uses.All {
		if _, declared := At(c.Defaults, use.Path); !declared && use.Exact() {
			paths = append(paths, use.Path)
		}
	}
	return paths
}

// A schema is the part of a JSON schema that tells what to try.
type schema struct {
	Ref         string             `json:"$ref"`
	Type        json.RawMessage    `json:"type"`
	Enum        []json.RawMessage  `json:"enum"`
	Properties  map[string]*schema `json:"properties"`
	Defs        map[string]*schema `json:"$defs"`
	Definitions map[string]*schema `json:"definitions"`
}

func parseSchema(text []byte) (s *schema) {
	_ = json.Unmarshal(text, &s) // What it cannot read offers nothing to try, and Helm says what is wrong with it.
	return s
}

// at returns the schema of a value, which is empty if there is none.
func (s *schema) at(p reads.Path) schema {
	here := s.resolve(s)
	for _, key := range p {
		here = s.resolve(here.Properties[key])
	}
	return here
}

func (s *schema) resolve(part *schema) schema {
	if part != nil && part.Ref != "" {
		if name, ok := strings.CutPrefix(part.Ref, "#/$defs/"); ok {
			part = s.Defs[name]
		} else if name, ok := strings.CutPrefix(part.Ref, "#/definitions/"); ok {
			part = s.Definitions[name]
		}
	}
	if part == nil {
		return schema{}
	}
	return *part
}

func (s schema) words() (words []string) {
	for _, item := range s.Enum {
		if word := ""; json.Unmarshal(item, &word) == nil && word != "" {
			words = append(words, word)
		}
	}
	return words
}

// Blanks finds the empty values that the choices unlock, which a user who makes those choices may have to fill in.
// It makes up a word for each string. For an empty list or mapping it cannot, and only reports that there is one.
func (c Chart) Blanks(choices Values) (filled Values, collections bool) {
	for _, use := range c.Uses.All {
		if len(use.Path) == 0 || !use.Exact() || !c.free(use.Path) || Customary(use.Path) || !unlocks(choices, use) {
			continue
		}
		switch value := c.current(use.Path).(type) {
		case nil, string:
			if (value == nil || value == "") && len(c.Uses.Fields(use.Path)) == 0 {
				filled = append(filled, Value{Path: use.Path, To: filler(use.Path)})
			}
		case []any:
			collections = collections || len(value) == 0
		case map[string]any:
			collections = collections || len(value) == 0
		}
	}
	return filled, collections
}

// Switches returns the choices among the values, and those that are the first key in an empty mapping, which `if` then takes for true.
func (c Chart) Switches(values Values) Values {
	switches := values.Choices()
	for _, v := range values {
		for i := 1; i < len(v.Path); i++ {
			if keys, _ := c.current(v.Path[:i]).(map[string]any); len(keys) == 0 && !Customary(v.Path[:i]) {
				switches = switches.With(Value{Path: v.Path[:i+1]})
				break
			}
		}
	}
	return switches
}

// NeedsSiblings reports whether one of the choices is all that its mapping holds, although the templates pass on the whole of it.
// The user is then meant to add the rest.
func (c Chart) NeedsSiblings(choices Values) bool {
	return slices.ContainsFunc(choices, func(v Value) bool {
		parent, _ := c.current(v.Path.Parent()).(map[string]any)
		passedOn := func(use reads.Use) bool { return use.Whole && slices.Equal(use.Path, v.Path.Parent()) }
		return len(v.Path) > 1 && len(parent) == 1 && slices.ContainsFunc(c.Uses.All, passedOn)
	})
}

// unlocks reports whether every place that reads a value depends on one of the choices, or the value stands beside one.
func unlocks(choices Values, use reads.Use) bool {
	chosen := func(c reads.Condition) bool {
		return slices.ContainsFunc(choices, func(v Value) bool { return slices.Equal(v.Path, c.Path) })
	}
	beside := slices.ContainsFunc(choices, func(v Value) bool { return len(v.Path) > 1 && v.Path.Parent().Contains(use.Path) })
	return beside || !slices.ContainsFunc(use.Guards, func(guard []reads.Condition) bool { return !slices.ContainsFunc(guard, chosen) })
}

// Filler is the word with which Blanks fills a string.
const Filler = "trial"

func filler(p reads.Path) any {
	switch key := strings.ToLower(p.Key()); {
	case strings.HasSuffix(key, "size"):
		return "1Gi"
	case strings.HasSuffix(key, "port"):
		return 8080
	case strings.HasSuffix(key, "replicas"), strings.HasSuffix(key, "available"):
		return 1
	}
	return Filler
}
