package spec

import (
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	sigsyaml "sigs.k8s.io/yaml"
)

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
	files, err := manifestFiles(path)
	if err != nil {
		return m, at.errorf("%w", err)
	}
	var objects []Object
	var errs problems
	for _, file := range files {
		some, err := readObjects(at, file)
		errs.add(err)
		objects = append(objects, some...)
	}
	if len(objects)+len(errs) == 0 {
		errs.add(at.errorf("%s holds no objects", m.Apply))
	}
	return Manifest{Apply: path, Objects: append(objects, m.Objects...)}, errs.err()
}

// manifestFiles returns what kubectl apply -f reads: a file, or a folder's YAML and JSON files by name, without its subfolders.
func manifestFiles(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, err
}

func readObjects(at position, path string) (objects []Object, err error) {
	f, err := at.open(path)
	if err != nil {
		return nil, err
	}
	documents, err := f.documents()
	if err != nil {
		return nil, err
	}
	var errs problems
	for _, document := range documents {
		var some []Object
		errs.add(decodeInto(document.key("items"), &some)) // Whatever its kind, kubectl takes an object with this key for a list.
		objects = append(objects, some...)
	}
	return objects, errs.err()
}
