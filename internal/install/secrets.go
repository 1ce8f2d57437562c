package install

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Secrets lists the values that a Secret holds, in whatever shape, and nothing for any other object.
func Secrets(object *unstructured.Unstructured) []string {
	if object == nil || object.GetKind() != "Secret" {
		return nil
	}
	return secretData(object.Object)
}

// Secrets lists what the render's Secrets hold, and the given values that are part of that or that SecretValues would list.
func (r Render) Secrets() []string {
	var held []string
	for _, d := range r.Documents {
		held = append(held, Secrets(d.Object)...)
		if d.Kind == "" || d.Kind == "Secret" { // kubectl's error echoes the whole of one that lacks its kind or apiVersion
			held = append(held, secretData(d.malformed)...)
		}
	}
	secrets := slices.Concat(held, secretsUnder(r.given, false))
	for _, value := range Leaves(r.given) {
		if text, _ := value.(string); text != "" && slices.ContainsFunc(held, func(secret string) bool { return strings.Contains(secret, text) }) {
			secrets = append(secrets, text)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(secrets)))
}

func secretData(fields map[string]any) (secrets []string) {
	leaves := Leaves(map[string]any{"data": fields["data"], "stringData": fields["stringData"]})
	for _, path := range slices.Sorted(maps.Keys(leaves)) {
		// A token's Secret also holds the name of its namespace, and a CA's certificate is public.
		if path == ".data.namespace" || strings.HasSuffix(path, ".crt") {
			continue
		}
		secrets = append(secrets, spellings(leaves[path])...)
		if text, ok := leaves[path].(string); ok && strings.HasPrefix(path, ".data") {
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				secrets = append(secrets, string(decoded))
			}
		}
	}
	return secrets
}

// spellings gives a string or a number as an error would echo it.
func spellings(value any) []string {
	switch value := value.(type) {
	case string:
		// Where a template leaves it unquoted, YAML takes the rest for the name of an anchor or a tag.
		return slices.DeleteFunc(slices.Compact([]string{value, strings.TrimLeft(value, "*&!")}), func(s string) bool { return s == "" })
	case int64:
		return []string{strconv.FormatInt(value, 10)}
	case float64:
		return slices.Compact([]string{strconv.FormatFloat(value, 'f', -1, 64), fmt.Sprint(value)})
	}
	return nil
}
