package spec

import (
	"fmt"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/manifest"
)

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

// decodeObject reads a Kubernetes object as kubectl would from a file.
func decodeObject(at position) (Object, error) {
	if at.node.Kind != yaml.MappingNode {
		return nil, at.errorf("expected a Kubernetes object, but found %s", describe(at.node))
	}
	text, err := yaml.Marshal(at.node)
	if err == nil {
		text, err = sigsyaml.YAMLToJSON(text)
	}
	var object map[string]any
	if err == nil {
		err = json.Unmarshal(text, &object)
	}
	if err != nil {
		return nil, at.errorf("this object cannot be read (is a {placeholder} missing its quotes?): %w", err)
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if text, _ := object[key].(string); text == "" {
			return nil, at.errorf("this object has no %s", key)
		}
	}
	return object, nil
}

func (m *Manifest) shortForm(node *yaml.Node) any {
	switch node.Kind {
	case yaml.ScalarNode:
		return &m.Apply
	case yaml.SequenceNode:
		return &m.Objects
	}
	return nil
}

// read returns the manifest with the objects of its file or folder in front of the inline ones.
func (m Manifest) read(at position) (Manifest, error) {
	if m.Apply == "" {
		return m, nil
	}
	at = at.key("apply")
	path, err := at.locate(m.Apply)
	if err != nil {
		return m, err
	}
	files, err := manifest.Load(path)
	if err != nil {
		return m, at.errorf("%w", err)
	}
	var objects []Object
	var errs problems
	for _, d := range manifest.Parse(files...) {
		if d.Problem != "" {
			errs.add(fmt.Errorf("%s:%d: this document %s", d.Piece.Name, d.Line, d.Problem))
		}
		objects = append(objects, d.Fields)
	}
	if len(objects) == 0 {
		errs.add(at.errorf("%s holds no objects", m.Apply))
	}
	return Manifest{Apply: path, Objects: append(objects, m.Objects...)}, errs.err()
}
