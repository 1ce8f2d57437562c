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
}

// A Change is one step in the life of an object.
type Change struct {
	At     time.Time `json:"at"`
	Object string    `json:"object"`
	State  string    `json:"state"`
}
