package evidence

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
	// Doubt says why the chart may be right all the same.
	Doubt string
}
