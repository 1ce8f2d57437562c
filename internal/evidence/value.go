package evidence

// A Chart is what a chart's templates and renders show with no cell.
type Chart struct {
	Ignored      []IgnoredValue
	Unrenderable []BadRender
	NameLimit    *NameLimit
}

// A BadRender is a template that fails, or gives no YAML, where a cluster serves the APIs of other projects.
type BadRender struct {
	// Values are the setting under which it does, if it needs one.
	Values        string
	APIs          []string
	File, Problem string
	// Doubt says why the chart may be right all the same.
	Doubt string
}

// A NameLimit is the longest name that a release of the chart can have, where Helm allows a longer one.
type NameLimit struct {
	Longest, Allowed int
	// File and Problem say what one more character breaks.
	File, Problem string
}

// An IgnoredValue is a key of a chart's values.yaml that does not do what it offers.
type IgnoredValue struct {
	// Path is spelt as for --set, and Line is the key's in values.yaml.
	Path string
	Line int
	// Instead is the key that the templates read in its place, if one is known.
	Instead string
	// Object is where Instead lands in its place, and Unless the switch that would change that.
	// Both are empty for a value that no template can read at all.
	Object, Unless string
	// Tested is set where a template asks whether the value is set, and reads nothing of it.
	Tested bool
	// Swallowed is the false or 0 that `default` replaces.
	Swallowed string
	// OldPort is the port that Object still declares once its program is told to listen on another.
	OldPort string
	// Field is the field that it fills, where its default has another type.
	Field string
	// Skips lists the workloads that a value for all pods does not reach.
	Skips []string
	// Doubt says why the chart may be right all the same.
	Doubt string
}
