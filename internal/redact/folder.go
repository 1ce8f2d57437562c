package redact

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/evidence"
)

// Write puts the record into dir, redacted.
func (r *Redactor) Write(dir string, record evidence.Record) error {
	judged, err1 := json.MarshalIndent(record.Evidence, "", " ")
	changes, err2 := json.MarshalIndent(record.Changes, "", " ")
	errs := []error{err1, err2}
	files := map[string][]byte{"evidence.json": r.JSON(judged), "changes.json": r.JSON(changes), "audit.jsonl": r.JSON(record.Audit)}
	for name, text := range record.Logs {
		files[filepath.Join("logs", filepath.Base(name))] = []byte(r.Text(text))
	}
	for i, render := range record.Renders {
		text, err := r.manifests(render)
		errs = append(errs, err)
		files[filepath.Join("manifests", fmt.Sprintf("%d-%s.yaml", i+1, render.Action))] = text
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o644))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("write evidence: %w", err)
	}
	return nil
}

// manifests writes a render as YAML, without Secret data and without the chart values that the report masks.
func (r *Redactor) manifests(render evidence.Render) ([]byte, error) {
	var out []byte
	for _, manifest := range render.Manifests {
		out = fmt.Appendf(out, "---\n# Source: %s:%d\n", strings.ReplaceAll(manifest.File, "\n", " "), manifest.Line)
		text, err := yaml.Marshal(r.object(manifest.Content))
		if err != nil {
			return nil, err
		}
		out = append(out, text...)
	}
	return out, nil
}

// isGiven reports whether text is a secret among the chart's values. One that is too short to look for is masked where it stands alone.
func (r *Redactor) isGiven(text string) bool {
	const shortest = 3
	r.mu.RLock()
	defer r.mu.RUnlock()
	_, given := r.given.Load(text)
	return given && len(text) >= shortest && !isSwitch(text) && !r.isName(text, span{0, len(text)})
}

func (r *Redactor) object(object map[string]any) map[string]any {
	isSchema := object["kind"] == "CustomResourceDefinition"
	out := rewriter{key: r.key, leaf: func(value any, at place) any {
		text := asText(value)
		isLastApplied := strings.HasSuffix(at.key, "/last-applied-configuration")
		if isLastApplied || r.isGiven(text) || at.secret() && !isSchema && text != "" && !placeholder.MatchString(text) {
			return mask
		}
		if clean := r.Text(text); clean != text {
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
