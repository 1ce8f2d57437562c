package setting

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/explore/reads"
)

// A Kind is a sort of setting. The kinds are in the order of their promise.
type Kind int

// The kinds.
const (
	Port Kind = iota
	Name
	Entry
	Replicas
	// On turns a switch on, or picks another word of an enum.
	On
	Off
	// Item replaces a list with one whose item says less than the default's.
	Item
)

// A Setting is one thing that a user might set.
type Setting struct {
	Path reads.Path
	Kind Kind
	// Spellings are the forms in which charts take it, the likeliest first.
	Spellings []Values
	// Unlocks are the sets of choices under which a template would read it, the smallest first.
	Unlocks []Values
	// Runs is set where pods can be expected to work with it.
	Runs bool
	// LacksKeys is set for a list whose items the templates ask for keys that the made-up ones lack.
	LacksKeys bool
	// PodField is the field of a pod that it stands for, if it is one that all pods of a chart need alike.
	PodField string
	// MayBeExternal is set for the name of an object that the chart does not say it creates.
	MayBeExternal bool
}

// Attempts lists the sets of choices to try a setting under, beginning with none.
func (s Setting) Attempts() []Values { return slices.Concat([]Values{nil}, s.Unlocks) }

// Global reports whether its key is one for the whole chart.
func (s Setting) Global() bool { return len(s.Path) == 1 || s.Path[0] == "global" }

// Zeroes lists the switches and replica counts that go through `default`. Each is spelt as false or 0, and as the fallback.
func (c Chart) Zeroes() (all []Setting) {
	for _, use := range c.Uses.All {
		if use.Fallback == nil || !c.free(use.Path) {
			continue
		}
		var zero any = false
		if use.Fallback != true {
			zero = 0
		}
		if _, isSwitch := c.current(use.Path).(bool); zero == false && isSwitch || zero == 0 && replicasKey.MatchString(use.Path.Key()) {
			spellings := []Values{{{Path: use.Path, To: zero}}, {{Path: use.Path, To: use.Fallback}}}
			all = append(all, Setting{Path: use.Path, Spellings: spellings, Unlocks: c.unlocks(use.Path, use.Guards)})
		}
	}
	return all
}

// Candidates lists the settings to try, the most promising first. The order depends on nothing but the chart.
func (c Chart) Candidates() (all []Setting) {
	schema := parseSchema(c.Schema)
	for _, p := range c.paths() {
		use, named := c.Uses.Named(p)
		isCondition := slices.ContainsFunc(c.Conditions, func(other reads.Path) bool { return slices.Equal(p, other) })
		// What is only passed on as a part of its parent means something to the program, and nothing to the chart.
		if !named && !isCondition || !c.free(p) {
			continue
		}
		for _, s := range c.settings(p, use, schema.at(p)) {
			s.Path = p
			s.Unlocks = c.unlocks(p, use.Guards)
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b Setting) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), len(a.Path)-len(b.Path)) })
	return all
}

var (
	switchKey   = named(`enabled?|create`)
	portKey     = regexp.MustCompile(`^port$|[a-z]Port$`)
	otherPort   = named(`(\w*node|target|host)Port`)
	replicasKey = named(`replicas|replicaCount`)
	nameKey     = named(`(full)?nameOverride`)
	registryKey = named(`(global\.)?imageRegistry|global\.(image\.)?registry`)
	// remote matches the keys of something that the add-on connects to, and does not bring along.
	remote = regexp.MustCompile(`(?i)external|remote|proxy|upstream|existing`)
)

func (c Chart) settings(p reads.Path, use reads.Use, schema schema) []Setting {
	one := func(kind Kind, to any, runs bool) []Setting {
		return []Setting{{Kind: kind, Runs: runs, Spellings: []Values{{{Path: p, To: to, Choice: kind >= On}}}}}
	}
	current := c.current(p)
	number, isNumber := current.(float64)
	switch e := entryFor(p); {
	case current == true:
		return one(Off, false, true)
	case current == false, current == nil && (switchKey.MatchString(p.Key()) || string(schema.Type) == `"boolean"`):
		return one(On, true, true)
	case e != nil && takesEntry(p, current):
		fields := c.Uses.Fields(p)
		if spellings := e.fitting(p, current, fields); spellings != nil {
			lacksKeys := lacksAny(spellings[0][0].To, fields)
			return []Setting{{Kind: Entry, Runs: e.runs && !lacksKeys, LacksKeys: lacksKeys, PodField: e.podField(), Spellings: spellings}}
		}
	case isNumber && number > 0 && isPort(p):
		return one(Port, otherPortThan(int(number)), c.listensOn(p))
	case isNumber && replicasKey.MatchString(p.Key()):
		return one(Replicas, int(number)+1, true)
	}
	if item, isShorter := c.shorterItem(p); isShorter {
		return []Setting{{Kind: Item, Spellings: []Values{{{Path: p, To: []any{item}, Partial: true}}}}}
	}
	if name, isName := c.name(p); isName {
		return []Setting{name}
	}
	var settings []Setting
	for _, word := range otherWords(p, current, use, schema) {
		settings = append(settings, one(On, word, true)...)
	}
	return settings
}

// shorterItem returns the first item of a default list without the mappings in it that templates look into.
// Helm merges mappings but not lists, so a user's own item gets none of them.
func (c Chart) shorterItem(p reads.Path) (item map[string]any, isShorter bool) {
	items, _ := c.current(p).([]any)
	if len(items) == 0 {
		return nil, false
	}
	whole, _ := items[0].(map[string]any)
	fields := c.Uses.Fields(p)
	item = maps.Clone(whole)
	maps.DeleteFunc(item, func(key string, value any) bool {
		_, isMapping := value.(map[string]any)
		return isMapping && slices.Contains(fields, key)
	})
	return item, len(item) < len(whole)
}

func isPort(p reads.Path) bool {
	inPorts := len(p) > 1 && strings.HasSuffix(strings.ToLower(p.Parent().Key()), "ports")
	return (portKey.MatchString(p.Key()) || inPorts) && !otherPort.MatchString(p.Key())
}

// otherPortThan needs no privilege, and is far from the neighbouring ports that a chart is likely to use.
func otherPortThan(port int) int {
	if port/10000 == 1 {
		return port + 10000
	}
	return port%10000 + 10000
}

// listensOn reports whether a port is the add-on's own to choose. A probe's port, or one beside a host, has to match another.
func (c Chart) listensOn(p reads.Path) bool {
	for _, key := range []string{"host", "hostname", "address", "url", "endpoint"} {
		if _, found := At(c.Defaults, p.Parent().Child(key)); found {
			return false
		}
	}
	text := strings.ToLower(p.String())
	return !remote.MatchString(text) && !strings.Contains(text, "probe") && !strings.Contains(text, "container")
}

// name returns the setting of a value that names an object, a namespace or a registry.
func (c Chart) name(p reads.Path) (Setting, bool) {
	current, isText := c.current(p).(string)
	create := c.current(p.Parent().Child("create"))
	s := Setting{Kind: Name, Runs: true}
	to := otherName(p)
	switch {
	case !isText && c.current(p) != nil:
		return s, false
	case nameKey.MatchString(p.Key()):
	case p.Key() == "name" && len(p) > 1 && p.Parent().Key() == "serviceAccount" && (create == true || create == nil && current != ""):
		s.MayBeExternal = create == nil
	case p.String() == "namespaceOverride":
		to = "default" // which exists
	case registryKey.MatchString(p.String()):
		to = "registry.example"
		s = Setting{Kind: Entry, PodField: ".image"}
	default:
		return s, false
	}
	s.Spellings = []Values{{{Path: p, To: to}}}
	return s, true
}

// otherName differs from key to key below the top, so that those names can share a cell.
func otherName(p reads.Path) string {
	if len(p) == 1 {
		return "trial"
	}
	return "trial-" + idOf(p)
}

// otherWords lists the words of an enum: those of the schema, or else those that the templates compare it with.
func otherWords(p reads.Path, current any, use reads.Use, schema schema) []string {
	word, isWord := current.(string)
	if !isWord && current != nil {
		return nil
	}
	words := schema.words()
	if len(words) == 0 && word != "" {
		words = slices.Clone(use.Words)
	}
	if word == "ClusterIP" && p.Key() == "type" {
		words = append(words, "NodePort", "LoadBalancer")
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(other string) bool { return other == word || ambiguous.MatchString(other) })
}

// unlocks turns guards into the choices that meet them.
func (c Chart) unlocks(p reads.Path, guards [][]reads.Condition) (all []Values) {
	for _, guard := range guards {
		var choices Values
		for _, condition := range guard {
			if choice, needed := c.meet(condition); needed && !condition.Path.Overlaps(p) {
				choices = choices.With(choice)
			}
		}
		known := slices.ContainsFunc(all, func(other Values) bool { return other.String() == choices.String() })
		if len(choices) > 0 && !known {
			all = append(all, choices)
		}
	}
	slices.SortStableFunc(all, func(a, b Values) int { return len(a) - len(b) })
	return all
}

// meet returns the choice that makes a condition hold, unless it holds already or is not a matter of choice.
func (c Chart) meet(condition reads.Condition) (Value, bool) {
	choice := Value{Path: condition.Path, To: condition.True, Choice: true}
	current := c.current(condition.Path)
	_, isSwitch := current.(bool)
	_, isWord := current.(string)
	if condition.Word != "" {
		choice.To = condition.Word
	}
	fits := isWord && condition.Word != "" || isSwitch && condition.Word == ""
	return choice, fits && current != choice.To && c.free(condition.Path)
}

// Shard returns the settings of one shard, which counts from 1. Each shard gets some of the most promising.
func Shard(settings []Setting, shard, shards int) (own, others []Setting) {
	for i, s := range settings {
		if i%shards == shard-1 {
			own = append(own, s)
		} else {
			others = append(others, s)
		}
	}
	return own, others
}
