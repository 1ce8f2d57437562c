package gitops

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
)

// Compare lists the fields in which Argo CD would show a live object as out of sync with its document.
// Those are the fields that one more apply would change. serverSideByDefault is the Application's option.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/diff/diff.go
func Compare(d install.Document, live *unstructured.Unstructured, serverSideByDefault bool) ([]evidence.Mismatch, error) {
	wanted, actual, own := normalize(canonical(d.Object)), normalize(canonical(live)), ownershipOf(live)
	var predicted any
	var err error
	merged := serverSide(d, serverSideByDefault) && !hasOption(d, "Replace=true")
	if merged {
		predicted = merge(wanted, actual, own)
	} else if predicted, err = threeWay(lastApplied(live, wanted), wanted, actual); err != nil {
		predicted, err = threeWay(wanted, wanted, actual)
	}
	if err != nil {
		return nil, errors.New("no patch can be made for it") // the library's error quotes the object
	}
	c := comparison{hasDefaults: builtIn.Recognizes(live.GroupVersionKind()), merged: merged, secret: d.Kind == "Secret"}
	c.compare("", predicted, actual, own)
	return c.mismatches, nil
}

// Unpruned lists the objects that have left the render and may not be pruned. Each keeps the Application out of sync.
func Unpruned(render install.Render, namespace string) []install.Document {
	return lists.Filter(extraneous(render, namespace), func(d install.Document) bool {
		ignored := slices.Contains(listed(d, "argocd.argoproj.io/compare-options"), "IgnoreExtraneous")
		return hasOption(d, "Prune=false") && !ignored
	})
}

// lastApplied returns what kubectl has noted on an object, or else the fallback.
func lastApplied(live *unstructured.Unstructured, fallback object) object {
	var applied object
	if utiljson.Unmarshal([]byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &applied) != nil {
		return fallback
	}
	return normalize(applied)
}

// A comparison collects the differences between a predicted object and the live one.
type comparison struct {
	// hasDefaults is set for the kinds whose defaults Argo CD fills in before it compares.
	hasDefaults bool
	// merged is set where the prediction is that of a server-side apply.
	merged     bool
	secret     bool
	mismatches []evidence.Mismatch
}

func (c *comparison) compare(path string, predicted, live any, own ownership) {
	predictedFields, isObject := predicted.(object)
	liveFields, liveIsObject := live.(object)
	predictedItems, isList := predicted.([]any)
	liveItems, liveIsList := live.([]any)
	switch {
	case reflect.DeepEqual(predicted, live) || c.isDefault(path, predicted, live, own):
	case isObject && liveIsObject:
		for _, key := range sets.List(sets.KeySet(predictedFields).Union(sets.KeySet(liveFields))) {
			c.compare(path+"."+key, predictedFields[key], liveFields[key], own.field(key))
		}
	case isList && liveIsList && len(predictedItems) == len(liveItems):
		for i, item := range liveItems {
			c.compare(fmt.Sprintf("%s[%d]", path, i), predictedItems[i], item, own.item(item))
		}
	default:
		c.mismatches = append(c.mismatches, evidence.Mismatch{Path: path[1:], Rendered: c.describe(predicted), Live: c.describe(live)})
	}
}

// claimType matches what the API server adds to a StatefulSet's claim templates when it converts them, and not by its defaults.
var claimType = regexp.MustCompile(`^\.spec\.volumeClaimTemplates\[\d+\]\.(?:apiVersion|kind)$`)

// isDefault reports whether Kubernetes' defaults would turn the predicted value into the live one.
// Argo CD runs the API server's own code for that. Here the server's record tells: it fills in defaults before it notes
// who has set what, so a default belongs to the writer. What webhooks, allocators and controllers add does not.
func (c *comparison) isDefault(path string, predicted, live any, own ownership) bool {
	if !c.hasDefaults || c.merged && claimType.MatchString(path) {
		return false
	}
	// These fields cannot be left out of their Go types, so they have a zero value where others have none.
	neverAbsent := strings.HasSuffix(path, ".targetPort") || path == ".roleRef.apiGroup"
	unset := predicted == nil || neverAbsent && reflect.ValueOf(predicted).IsZero()
	// The defaults of a Service also drop this field, where there is no affinity.
	dropped := path == ".spec.sessionAffinityConfig" && live == nil
	return unset && own != nil || dropped
}

// describe words a value. It does not cut a long one, since a part of a secret could no longer be recognized and masked.
func (c *comparison) describe(value any) string {
	const longest = 60
	switch typed := value.(type) {
	case nil:
		return ""
	case object:
		return fmt.Sprintf("a map of %d", len(typed))
	case []any:
		return fmt.Sprintf("a list of %d", len(typed))
	}
	text, isText := value.(string)
	switch {
	case c.secret:
		return "a secret value"
	case !isText:
		return fmt.Sprint(value)
	case len(text) > longest || strings.Contains(text, "\n"):
		return fmt.Sprintf("a text of %d bytes", len(text))
	}
	return `"` + text + `"`
}
