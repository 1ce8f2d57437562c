package evidence

// A Reference is a field of one of the package's objects that names or selects another.
type Reference struct {
	From Ref    `json:"from"`
	Path string `json:"path"`
	// To has no name where a Selector picks the objects. The kind of what has pods is then Pod.
	To       Ref    `json:"to"`
	Selector string `json:"selector,omitempty"`
	// Parts are the keys or ports that it asks for.
	Parts []string `json:"parts,omitempty"`
	// Vital is set where the pods of From cannot start without To.
	Vital bool `json:"vital,omitempty"`
}

// A Dangling is a reference that is meant for an object of the package, and misses it.
type Dangling struct {
	Reference
	// Meant is the object that comes nearest. Where Parts are left, it was found, lacks those, and Has others.
	Meant Ref      `json:"meant"`
	Has   []string `json:"has,omitempty"`
	// Supplied is set where Meant is a prerequisite's, in another namespace.
	Supplied bool `json:"supplied,omitempty"`
}
