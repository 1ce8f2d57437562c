package scaffold

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	openapi "k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
)

// sampleFolders are where projects keep the objects that they show their users, the likeliest to work first.
// The last two hold a ClusterServiceVersion, whose annotation alm-examples has samples.
var sampleFolders = []string{
	"config/samples", "samples", "examples", "example", "deploy/examples", "docs/examples", "bundle/manifests", "config/manifests/bases",
}

// A smoke is the samples that an add-on's CRDs accept. The template reads it.
type smoke struct {
	// From is where they were found. Objects has each as YAML on one line, unless all of From can be applied as it is.
	From    string
	Objects []string
}

// findSamples gives an operator the samples of the first place that has any for its CRDs, or for those of its CRD chart.
func (s *search) findSamples(a *addon, found []*addon) {
	crds := lists.Filter(a.documents, isCRD)
	for _, other := range found {
		if other.holdsCRDsOf(a) {
			crds = append(crds, other.documents...)
		}
	}
	if len(crds) == 0 || !a.runs() {
		return
	}
	accepted := func(d install.Document) bool { return accepts(crds, d) }
	for _, folder := range sampleFolders {
		for _, project := range lists.Unique([]string{a.home, s.root, s.matrixDir}) {
			dir := filepath.Join(project, folder)
			shown := samplesIn(dir)
			samples := lists.Filter(shown, accepted)
			switch {
			case len(samples) == 0:
				continue
			case folder == sampleFolders[0] && appliesWhole(dir, accepted):
				a.Smoke = &smoke{From: dir}
			default:
				a.Smoke = &smoke{From: dir, Objects: lists.Map(oneOfEachKind(samples, lists.Filter(shown, isSetting)), inline)}
			}
			return
		}
	}
}

// samplesIn reads the objects at and below dir, and those that a ClusterServiceVersion there holds.
func samplesIn(dir string) (samples []install.Document) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && manifest.HasExtension(name) && !isCounterexample(name) {
			files, _ := manifest.Read(filepath.Join(dir, name), "") // what cannot be read is no sample
			samples = append(samples, install.Parse(files...)...)
		}
		return nil
	})
	for _, d := range samples {
		var examples []json.RawMessage
		if d.Object != nil && json.Unmarshal([]byte(d.Object.GetAnnotations()["alm-examples"]), &examples) == nil {
			samples = append(samples, install.Parse(lists.Map(examples, func(text json.RawMessage) install.File {
				return install.File{Name: d.File, Text: string(text)}
			})...)...)
		}
	}
	return samples
}

// appliesWhole reports whether all of a folder can go into one namespace: its samples, and the built-in objects that they need.
func appliesWhole(dir string, accepted func(install.Document) bool) bool {
	files, err := manifest.Load(dir)
	documents := install.Parse(files...)
	names := lists.Map(documents, func(d install.Document) string { return d.String() })
	unfit := func(d install.Document) bool {
		return d.Object == nil || d.Namespace != "" || !builtIn(d.Group) && !accepted(d)
	}
	return err == nil && len(lists.Unique(names)) == len(names) && slices.ContainsFunc(documents, accepted) &&
		!slices.ContainsFunc(documents, unfit)
}

// inline writes a sample with no namespace, so that it goes where the smoke workload does.
func inline(d install.Document) string {
	object := d.Object.DeepCopy()
	object.SetNamespace("")
	unstructured.RemoveNestedField(object.Object, "status")
	text, _ := json.Marshal(object.Object) // it was decoded from JSON
	return string(text)
}

// accepts reports whether one of the CRDs serves an object's version, and takes it by its schema.
func accepts(crds []install.Document, d install.Document) bool {
	if d.Object == nil || cmp.Or(d.Name, d.Object.GetGenerateName()) == "" {
		return false
	}
	for _, crd := range crds {
		for _, resource := range crd.Defines {
			if resource.APIVersion != d.APIVersion || resource.Kind != d.Kind {
				continue
			}
			var schema openapi.Schema
			text, _ := json.Marshal(crd.Schemas()[path.Base(d.APIVersion)]) // it was decoded from JSON
			return json.Unmarshal(text, &schema) == nil &&
				validate.AgainstSchema(&schema, defaulted(d.Object.DeepCopy().Object, schema), strfmt.Default) == nil
		}
	}
	return false
}

// defaulted does to a value what the API server does before it validates: it drops nulls, and fills in defaults.
func defaulted(value any, schema openapi.Schema) any {
	switch typed := value.(type) {
	case map[string]any:
		for name, field := range schema.Properties {
			switch {
			case typed[name] != nil:
				typed[name] = defaulted(typed[name], field)
			case field.Default != nil:
				typed[name] = defaulted(field.Default, field)
			default:
				delete(typed, name)
			}
		}
	case []any:
		for i := range typed {
			if schema.Items != nil && schema.Items.Schema != nil {
				typed[i] = defaulted(typed[i], *schema.Items.Schema)
			}
		}
	}
	return value
}
