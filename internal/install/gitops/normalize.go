package gitops

import (
	"bytes"
	"encoding/base64"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// An object is the content of a Kubernetes object, or of a part of one.
type object = map[string]any

// builtIn has the types that Argo CD knows. It is not client-go's own scheme, because Helm adds CRDs to that one.
var builtIn = func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(s))
	return s
}()

// canonical returns a copy of a built-in object as its Go type writes it: "1000m" becomes "1", and empty optional fields go.
// An object that does not fit its type is copied as it is.
func canonical(u *unstructured.Unstructured) object {
	typed, err := builtIn.New(u.GroupVersionKind())
	if err != nil {
		return u.DeepCopy().Object
	}
	text, _ := json.Marshal(u.Object) // what is not JSON does not decode either
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(typed) != nil {
		return u.DeepCopy().Object
	}
	written, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return u.DeepCopy().Object
	}
	return within(u.Object, written)
}

// within returns o without the fields that outline lacks. Items beyond the end of one of outline's lists stay.
func within(outline, o object) object {
	kept := object{}
	for key := range outline {
		if value, has := o[key]; has {
			kept[key] = valueWithin(outline[key], value)
		}
	}
	return kept
}

func valueWithin(outline, value any) any {
	switch typed := value.(type) {
	case object:
		if fields, ok := outline.(object); ok {
			return within(fields, typed)
		}
	case []any:
		items, _ := outline.([]any)
		kept := append([]any{}, typed...)
		for i := range min(len(items), len(kept)) {
			kept[i] = valueWithin(items[i], kept[i])
		}
		return kept
	}
	return value
}

// normalize changes an object as Argo CD does before it compares, and returns it.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/diff/diff.go
func normalize(o object) object {
	delete(o, "status")
	metadata, _ := o["metadata"].(object)
	delete(metadata, "creationTimestamp")
	delete(metadata, "namespace")
	if annotations, _ := metadata["annotations"].(object); len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	switch kind := (&unstructured.Unstructured{Object: o}).GroupVersionKind().GroupKind().String(); kind {
	case "Secret":
		normalizeSecret(o)
	case "Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io":
		if rules, isList := o["rules"].([]any); isList && len(rules) == 0 {
			o["rules"] = nil
		}
	}
	return o
}

// normalizeSecret moves stringData into data, as the API server does.
func normalizeSecret(secret object) {
	data, _ := secret["data"].(object)
	if plain, has := secret["stringData"].(object); has {
		if data == nil {
			data = object{}
		}
		for key, value := range plain {
			text, _ := value.(string)
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		}
		secret["data"] = data
		delete(secret, "stringData")
	}
	for key, value := range data {
		if value == nil {
			data[key] = ""
		}
	}
}
