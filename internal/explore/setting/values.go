// Package setting decides which values of a chart to try, in which order and in which company.
// It renders nothing, and touches no cluster.
package setting

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/explore/reads"
	"github.com/seatrial/seatrial/internal/lists"
)

// A Value gives one of a chart's keys a JSON value.
type Value struct {
	Path reads.Path
	To   any
	// Choice is set for a switch or an enum, which changes what the chart does with its other values.
	Choice bool
	// Partial is set for a list whose item lacks keys that the default's has.
	Partial bool
}

// String is "path=value", with a mapping or a list in JSON.
func (v Value) String() string {
	if text, ok := v.To.(string); ok && !ambiguous.MatchString(text) {
		return v.Path.String() + "=" + text
	}
	encoded, _ := json.Marshal(v.To) // it is a JSON value
	return v.Path.String() + "=" + string(encoded)
}

// Values are laid over the defaults together.
type Values []Value

// Strings spells each value.
func (vs Values) Strings() []string {
	return lists.Map(vs, Value.String)
}

func (vs Values) String() string { return strings.Join(vs.Strings(), ", ") }

// Name is short enough for a cell's name, and differs for different values.
func (vs Values) Name() string {
	const longest = 72
	whole := vs.String()
	if len(whole) <= longest {
		return whole
	}
	return fmt.Sprintf("%s and more, %06x", vs[0].Path, crc32.ChecksumIEEE([]byte(whole))>>8)
}

// Has reports whether all of others are among the values.
func (vs Values) Has(others ...Value) bool {
	return len(lists.Without(Values(others).Strings(), vs.Strings())) == 0
}

// With adds those of others that are not among the values yet.
func (vs Values) With(others ...Value) Values {
	all := slices.Clone(vs)
	for _, v := range others {
		if !all.Has(v) {
			all = append(all, v)
		}
	}
	return all
}

// Choices returns the switches and enums among the values.
func (vs Values) Choices() Values {
	return slices.DeleteFunc(slices.Clone(vs), func(v Value) bool { return !v.Choice })
}

// Tree returns the values as a values file has them.
func (vs Values) Tree() map[string]any {
	tree := map[string]any{}
	for _, v := range vs {
		at := tree
		for _, key := range v.Path.Parent() {
			below, ok := at[key].(map[string]any)
			if below = maps.Clone(below); !ok {
				below = map[string]any{}
			}
			at[key] = below
			at = below
		}
		at[v.Path.Key()] = v.To
	}
	return tree
}

// ambiguous matches the strings that --set would read as something else.
var ambiguous = regexp.MustCompile(`^(?i:true|false|null|[-+]?\d+|)$|[,{\\]`)

// Set spells the values as arguments of --set. It reports false if that cannot express them, as with the string "true".
func (vs Values) Set() (args []string, ok bool) {
	ok = true
	var add func(path string, to any)
	add = func(path string, to any) {
		switch to := to.(type) {
		case map[string]any:
			ok = ok && len(to) > 0
			for _, key := range slices.Sorted(maps.Keys(to)) {
				add(path+"."+reads.Path{key}.String(), to[key])
			}
		case []any:
			ok = ok && len(to) > 0
			for i, item := range to {
				add(fmt.Sprintf("%s[%d]", path, i), item)
			}
		default:
			text, isString := to.(string)
			ok = ok && (!isString || !ambiguous.MatchString(text))
			args = append(args, fmt.Sprintf("%s=%v", path, to))
		}
	}
	for _, v := range vs {
		add(v.Path.String(), v.To)
	}
	return args, ok
}

// Shrink returns values for which fails still holds, and of which none can be left out. fails must hold for vs.
// Of two values that would each do, it keeps the earlier.
func (vs Values) Shrink(fails func(Values) bool) Values {
	for size := (len(vs) + 1) / 2; size > 0; size /= 2 {
		for end := len(vs); end > 0 && len(vs) > 1; end -= size {
			rest := slices.Concat(vs[:max(0, end-size)], vs[end:])
			if len(rest) > 0 && fails(rest) {
				vs = rest
			}
		}
	}
	return vs
}
