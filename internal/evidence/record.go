package evidence

import "time"

// A Record is what a cell leaves on disk.
type Record struct {
	// Evidence is what the last judgement was made on.
	Evidence *Evidence
	Changes  []Change
	// Audit holds the audit log's lines for the add-on's service accounts.
	Audit []byte
	// Logs maps a file name to a container's log.
	Logs map[string]string
	// Renders has one entry for each install, upgrade and rollback.
	Renders []Render
}

// A Render is what one operation was to put into the cluster.
type Render struct {
	Action    Action
	Manifests []Manifest
}

// A Manifest is one document of a render, with its secrets still in it.
type Manifest struct {
	File    string
	Line    int
	Content map[string]any
}

// A Change is one step in the life of an object.
type Change struct {
	At     time.Time `json:"at"`
	Object string    `json:"object"`
	State  string    `json:"state"`
}
