package spec

// An Expectation names objects that must exist and meet a condition.
type Expectation struct {
	APIVersion string `yaml:"apiVersion" jsonschema:"required"`
	Kind       string `yaml:"kind" jsonschema:"required"`
	// Name picks one object. Without it, one of the objects of the kind must meet the condition.
	Name string `yaml:"name,omitempty"`
	// Namespace defaults to the add-on's, for a namespaced kind.
	Namespace string `yaml:"namespace,omitempty"`
	// Where is a CEL condition on `object`, with optional fields (`object.?status`) and the string, list and set extensions.
	Where Condition `yaml:"where,omitempty"`
	// Absent turns the expectation round: no such object may exist.
	Absent bool `yaml:"absent,omitempty"`
}

// Smoke is a small workload that shows that the add-on does its job.
type Smoke struct {
	Manifest `yaml:",inline"`
	// Pods is how many pods must run.
	Pods int `yaml:"pods,omitempty"`
	// Scheduler is the name of the scheduler that must bind them.
	Scheduler string `yaml:"scheduler,omitempty"`
	// Expect lists objects that must appear once the workload is in. Their namespace defaults to the workload's.
	Expect []Expectation `yaml:"expect,omitempty"`
	// Run is a command that must succeed. It runs once the add-on is up, and the workload too if there is one.
	Run *Command `yaml:"run,omitempty"`
}

// A Manifest gives objects, in a file or inline.
type Manifest struct {
	// Apply is the path of a manifest file, of a folder of them, or of a kustomization that names nothing remote.
	Apply string `yaml:"apply,omitempty"`
	// Objects are Kubernetes objects, written in place.
	Objects []Object `yaml:"objects,omitempty"`
}

// An Object is a Kubernetes object with JSON types, as unstructured.Unstructured holds it.
type Object map[string]any
