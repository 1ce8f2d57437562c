package evidence

// A Departure is how an object in the cluster differs from that of a clean install.
type Departure string

// The departures.
const (
	// Absent is an object that a clean install has, and the cluster does not.
	Absent Departure = "absent"
	// Incomplete is a Secret or a ConfigMap that lacks keys.
	Incomplete Departure = "incomplete"
	// Outdated is a hook that is still as another release made it.
	Outdated Departure = "outdated"
	// Superseded is an object of another release, which a clean install does not have.
	Superseded Departure = "superseded"
)

// A Divergence is a difference between the cluster and a clean install of the release that is in it.
type Divergence struct {
	Object Ref       `json:"object"`
	How    Departure `json:"how"`
	// Parts are the keys that are lacking, or the paths that are outdated.
	Parts []string `json:"parts,omitempty"`
	// File, Line and Hooks are those of its document, which may be in no render of the latest operation.
	File  string   `json:"file,omitempty"`
	Line  int      `json:"line,omitempty"`
	Hooks []string `json:"hooks,omitempty"`
	// Seen is set for what no render has, and the same release had earlier in the cell.
	Seen bool `json:"seen,omitempty"`
	// Users are the references by which workloads depend on the object.
	Users []Reference `json:"users,omitempty"`
	// Writer is the workload, or else the account, that last changed it.
	Writer Ref `json:"writer,omitzero"`
}

// Acts reports whether an object has an effect without anything referring to it.
func (r Ref) Acts() bool {
	return r.Serves() || r.Kind == "CronJob" || r.Kind == "APIService" || r.Group == "admissionregistration.k8s.io"
}

// HasKeys reports whether an object is a Secret or a ConfigMap.
func (r Ref) HasKeys() bool { return r.Group == "" && (r.Kind == "Secret" || r.Kind == "ConfigMap") }

// Is reports whether a reference, which gives no group, names an object.
func (r Ref) Is(object Ref) bool {
	return r.Kind == object.Kind && r.Namespace == object.Namespace && r.Name == object.Name
}
