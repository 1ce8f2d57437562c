package evidence

// An OutOfSync is an object that Argo CD would show as out of sync.
type OutOfSync struct {
	Object Ref `json:"object"`
	// Missing is set for an object that only the render has, and Extraneous for one that only the cluster has.
	Missing    bool       `json:"missing,omitempty"`
	Extraneous bool       `json:"extraneous,omitempty"`
	Fields     []Mismatch `json:"fields,omitempty"`
	// Expires is how long after its end a Job will be missing.
	Expires string `json:"expires,omitempty"`
}

// A Mismatch is a field that a sync would change.
type Mismatch struct {
	Path string `json:"path"`
	// Rendered and Live are the values in words, and empty where there is none. Those of a Secret are not told.
	Rendered string `json:"rendered,omitempty"`
	Live     string `json:"live,omitempty"`
}
