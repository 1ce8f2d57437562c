package redact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/evidence"
)

// manifests writes a render as YAML, without Secret data and without the chart values that the report masks.
func (r *Redactor) manifests(render evidence.Render) ([]byte, error) {
	given := r.givenValues()
	var out []byte
	for _, manifest := range render.Manifests {
		out = fmt.Appendf(out, "---\n# Source: %s:%d\n", strings.ReplaceAll(manifest.File, "\n", " "), manifest.Line)
		text, err := yaml.Marshal(r.object(manifest.Content, given))
		if err != nil {
			return nil, err
		}
		out = append(out, text...)
	}
	return out, nil
}

// givenValues masks the chart values that may not be copied, the longest first.
func (r *Redactor) givenValues() *strings.Replacer {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(r.given), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if value = strings.TrimSpace(value); len(value) >= shortestSecret && !r.isName(value, span{0, len(value)}) {
			pairs = append(pairs, value, mask)
		}
	}
	return strings.NewReplacer(pairs...)
}

func (r *Redactor) object(object map[string]any, given *strings.Replacer) map[string]any {
	isSchema := object["kind"] == "CustomResourceDefinition"
	out := rewriter{key: r.key, leaf: func(value any, at place) any {
		text := asText(value)
		isLastApplied := strings.HasSuffix(at.key, "/last-applied-configuration")
		if isLastApplied || at.secret() && !isSchema && text != "" && !placeholder.MatchString(text) {
			return mask
		}
		if clean := given.Replace(r.Text(text)); clean != text {
			return clean
		}
		return value
	}}.copy(object, place{}).(map[string]any)

	hideAll := rewriter{leaf: func(any, place) any { return mask }}
	for _, field := range []string{"data", "stringData"} {
		if holdsSecretData(object) && out[field] != nil {
			out[field] = hideAll.copy(out[field], place{})
		}
	}
	metadata, _ := object["metadata"].(map[string]any)
	for _, field := range []string{"name", "namespace"} {
		if name, ok := metadata[field].(string); ok {
			out["metadata"].(map[string]any)[field] = name
		}
	}
	return out
}
