package spec

import (
	"crypto/sha256"
	"encoding/json"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"
)

// MergeValues lays over on base as Helm does with values files: mappings merge, and all else is
// replaced. A null stays, so that it removes the chart's default. The result shares nothing with its inputs.
// See https://github.com/helm/helm/blob/v3.22.1/pkg/cli/values/options.go
func MergeValues(base, over map[string]any) map[string]any {
	merged := make(map[string]any, len(base)+len(over))
	for key, value := range base {
		if _, replaced := over[key]; !replaced {
			merged[key] = copyValue(value, nil)
		}
	}
	for key, value := range over {
		below, _ := base[key].(map[string]any)
		if above, ok := value.(map[string]any); ok {
			merged[key] = MergeValues(below, above)
		} else {
			merged[key] = copyValue(value, nil)
		}
	}
	return merged
}

// sharedValues holds one copy of each set of values, so that a plan's memory does not grow with cells times values.
type sharedValues map[[sha256.Size]byte]map[string]any

// share returns the first values that it was given and that are equal to these.
func (s sharedValues) share(values map[string]any) map[string]any {
	digest := digestOf(values)
	if s[digest] == nil {
		s[digest] = values
	}
	return s[digest]
}

func digestOf(values map[string]any) [sha256.Size]byte {
	text, _ := json.Marshal(values) // They were read from JSON, so they can be written as JSON.
	return sha256.Sum256(text)
}

// copyValue copies a JSON value. Its strings go through edit, if that is set.
func copyValue(value any, edit func(string) string) any {
	switch value := value.(type) {
	case map[string]any:
		return copyValues(value, edit)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = copyValue(item, edit)
		}
		return list
	case string:
		if edit != nil {
			return edit(value)
		}
	}
	return value
}

func copyValues(values map[string]any, edit func(string) string) map[string]any {
	copied := make(map[string]any, len(values))
	for key, value := range values {
		copied[key] = copyValue(value, edit)
	}
	return copied
}

// decodeValues hands inline values to Helm's YAML library, so that they mean what they would in a values file.
func decodeValues(at position) (map[string]any, error) {
	if at.node.Kind != yaml.MappingNode {
		return nil, at.errorf("expected a mapping of values, but found %s (files go under valuesFiles)", describe(at.node))
	}
	text, err := yaml.Marshal(at.node)
	if err != nil {
		return nil, at.errorf("%w", err)
	}
	values := map[string]any{}
	if err := sigsyaml.Unmarshal(text, &values); err != nil {
		return nil, at.errorf("these values cannot be read (is a {placeholder} missing its quotes?): %w", err)
	}
	return values, nil
}

// readValues reads a values file as Helm does.
func readValues(path word) (map[string]any, error) {
	f, err := path.open(path.text)
	if err != nil {
		return nil, err
	}
	documents, err := f.documents() // This applies the bounds, which Helm's library lacks.
	if err != nil {
		return nil, err
	}
	if len(documents) > 0 && documents[0].node.Kind != yaml.MappingNode {
		return nil, documents[0].errorf("expected a mapping of values, but found %s", describe(documents[0].node))
	}
	var values map[string]any
	if err := sigsyaml.Unmarshal(f.data, &values); err != nil {
		return nil, f.syntaxError(err)
	}
	// Helm 3 passes over the rest without a word, and Helm 4 merges it.
	// See https://github.com/helm/helm/blob/v4.3.3/pkg/chart/v2/loader/load.go
	if values != nil && len(documents) > 0 {
		documents = documents[1:]
	}
	if len(documents) > 0 {
		return nil, documents[0].errorf("Helm 3 reads only a file's first document, and would miss these values: remove the --- above them")
	}
	return values, nil
}
