package explore

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/explore/search"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/trial"
)

var (
	unknownField = regexp.MustCompile(`unknown field "[^"]+"`)
	listIndex    = regexp.MustCompile(`\[\d+\]`)
	// wantsMore matches the refusals of an object that lacks something.
	wantsMore = regexp.MustCompile(`Required value|must (be specified|specify|have|be set)`)
	// rulesOut matches the refusals of a field that another one excludes. Who changes the one has to clear the other.
	rulesOut = regexp.MustCompile(`may not be (set to 'None'|\w+ (when|if))|may only be (used|set) when|cannot be both set|` +
		"mutually exclusive|only allowed for|must match `?(containerPort|hostPort)")
	// nameTooLong matches the refusals of a name or a label's value for its length.
	nameTooLong = regexp.MustCompile(`no more than \d+ (characters|bytes)`)
	// notHere matches the refusals that a cluster with another network or other feature gates would not make.
	notHere = regexp.MustCompile(`not configured (on this cluster|for dual-stack)|not in the valid range|(?i:feature.?gate)`)
)

// dryRun returns the API server's objections to the fields of an object. Whatever else it may refuse for is left to a cell.
func (i *inspector) dryRun(ctx context.Context, resource evidence.Resource, d install.Document) ([]search.Symptom, error) {
	key := i.digests[d.Object].sum
	symptoms, known := i.answers[key]
	if known || i.client == nil {
		return symptoms, nil
	}
	// The release's namespace is not there, and any other will do.
	sent, namespace := d.Object.DeepCopy(), ""
	if resource.Namespaced {
		namespace = metav1.NamespaceDefault
	}
	sent.SetNamespace(namespace)
	// An unknown field ends a strict request before the values are validated.
	for _, validation := range []string{metav1.FieldValidationStrict, metav1.FieldValidationIgnore} {
		err := trial.DryRun{Object: trial.Object{Unstructured: sent, Resource: resource}, FieldValidation: validation}.Send(ctx, i.client)
		refusal, refused := errors.AsType[*apierrors.StatusError](err)
		if err != nil && !refused {
			return nil, fmt.Errorf("dry run of %s: %w", d.Kind, err)
		}
		if !apierrors.IsBadRequest(err) && !apierrors.IsInvalid(err) {
			break
		}
		unknown := unknownField.FindAllString(refusal.Error(), -1)
		if len(unknown) == 0 {
			symptoms = append(symptoms, objections(d, refusal.Status())...)
			break
		}
		for _, field := range unknown {
			symptoms = append(symptoms, search.Symptom{File: d.File, Text: listIndex.ReplaceAllString(field, ""), Tolerated: true})
		}
	}
	i.answers[key] = symptoms
	return symptoms, nil
}

// objections words a refusal without the object's name and the positions in its lists, which a setting may change.
func objections(d install.Document, status metav1.Status) (symptoms []search.Symptom) {
	if status.Details == nil || len(status.Details.Causes) == 0 {
		return []search.Symptom{{File: d.File, Text: strings.ReplaceAll(status.Message, `"`+d.Name+`"`, "")}}
	}
	for _, cause := range status.Details.Causes {
		text := fmt.Sprint(d.Kind, " ", listIndex.ReplaceAllString(cause.Field, ""), " ", cause.Type)
		symptoms = append(symptoms, search.Symptom{
			File: d.File, Text: text, Incomplete: wantsMore.MatchString(cause.Message), Excluded: rulesOut.MatchString(cause.Message),
			Local: notHere.MatchString(cause.Message), Unsupported: cause.Type == metav1.CauseTypeFieldValueNotSupported,
			Invalid: !strings.Contains(cause.Message, setting.Filler), AboutName: nameTooLong.MatchString(cause.Message),
		})
	}
	return symptoms
}
