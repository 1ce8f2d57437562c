package gitops

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// threeWay predicts what a client-side apply of wanted would make of live. applied is what was applied last.
func threeWay(applied, wanted, live object) (predicted object, err error) {
	kind := (&unstructured.Unstructured{Object: wanted}).GroupVersionKind()
	var patch, patched []byte
	if typed, unknown := builtIn.New(kind); unknown != nil {
		// A list is replaced whole, so what the server has added to its items must not count as a change.
		patch, err = jsonmergepatch.CreateThreeWayJSONMergePatch(encode(applied), encode(wanted), encode(within(applied, live)))
		if err == nil {
			patched, err = jsonpatch.MergePatch(encode(live), patch)
		}
	} else {
		schema := strategicpatch.PatchMetaFromStruct{T: reflect.TypeOf(typed).Elem()}
		current := encode(withoutClaimDefaults(applied, live))
		if patch, err = strategicpatch.CreateThreeWayMergePatch(encode(applied), encode(wanted), current, schema, true); err == nil {
			patched, err = strategicpatch.StrategicMergePatch(encode(live), patch, typed)
		}
	}
	if err != nil {
		return nil, err
	}
	return predicted, utiljson.Unmarshal(patched, &predicted)
}

// withoutClaimDefaults drops what the server has added to a StatefulSet's volumeClaimTemplates.
func withoutClaimDefaults(applied, live object) object {
	const field = "volumeClaimTemplates"
	appliedSpec, _ := applied["spec"].(object)
	liveSpec, _ := live["spec"].(object)
	if liveSpec[field] == nil {
		return live
	}
	live = maps.Clone(live)
	liveSpec = maps.Clone(liveSpec)
	live["spec"] = liveSpec
	liveSpec[field] = valueWithin(appliedSpec[field], liveSpec[field])
	return live
}

func encode(o object) []byte {
	text, _ := json.Marshal(o) // it was decoded from JSON
	return text
}

// merge predicts what a server-side apply of wanted would make of live.
// The fields that the apply before has left in managedFields tell which lists have keys. Any other list is replaced.
func merge(wanted, live any, own ownership) any {
	switch typed := wanted.(type) {
	case nil:
		return live
	case object:
		fields, _ := live.(object)
		merged := object{}
		maps.Copy(merged, fields)
		for key, value := range typed {
			merged[key] = merge(value, fields[key], own.field(key))
		}
		return merged
	case []any:
		items, _ := live.([]any)
		if len(own) == 0 {
			return wanted
		}
		merged := slices.Clone(items)
		for _, item := range typed {
			if i := slices.IndexFunc(items, func(other any) bool { return own.sameItem(item, other) }); i >= 0 {
				merged[i] = merge(item, items[i], own.item(items[i]))
			} else {
				merged = append(merged, item)
			}
		}
		return merged
	}
	return wanted
}

// An ownership is the part of a manager's managedFields that is about one value.
// It is nil where the manager does not own the value, and empty where it owns the value whole.
type ownership object

// ownershipOf returns what Argo CD owns of an object. An old API server keeps no record, and then that is all of it.
func ownershipOf(live *unstructured.Unstructured) ownership {
	own := ownership{}
	for _, entry := range live.GetManagedFields() {
		if entry.Manager == fieldManager && entry.FieldsV1 != nil {
			text, _ := json.Marshal(entry.FieldsV1)
			_ = json.Unmarshal(text, &own) // the API server has written it
		}
	}
	return own
}

func (o ownership) field(name string) ownership {
	if len(o) == 0 {
		return o
	}
	child, _ := o["f:"+name].(object)
	return child
}

func (o ownership) item(value any) ownership {
	if len(o) == 0 {
		return o
	}
	for name, each := range o {
		if key := keyOf(name); key != nil && agree(key, key, value) {
			child, _ := each.(object)
			return child
		}
	}
	return nil
}

// sameItem reports whether an item of the render stands for a live item of this list.
func (o ownership) sameItem(wanted, live any) bool {
	for name := range o {
		if key := keyOf(name); key != nil {
			return agree(key, wanted, live)
		}
	}
	return reflect.DeepEqual(wanted, live) // the list is a set
}

// keyOf reads the name of a list's item in managedFields, such as `k:{"port":80,"protocol":"TCP"}`.
func keyOf(name string) (key object) {
	if text, isKey := strings.CutPrefix(name, "k:"); isKey {
		_ = utiljson.Unmarshal([]byte(text), &key) // the API server has written it
	}
	return key
}

// agree reports whether two items have the same values in the fields of a key. The first may leave one to its default.
func agree(key object, first, second any) bool {
	a, _ := first.(object)
	b, _ := second.(object)
	for field := range key {
		if a[field] != nil && !reflect.DeepEqual(a[field], b[field]) {
			return false
		}
	}
	return true
}
