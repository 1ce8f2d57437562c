package evidence

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Status is the part of the API server's refusal that does not depend on its wording.
type Status struct {
	Code   int                  `json:"code"`
	Reason metav1.StatusReason  `json:"reason,omitempty"`
	Causes []metav1.StatusCause `json:"causes,omitempty"`
}

// Record notes how a request ended. A nil error means that it was accepted.
func (r *Request) Record(refusal error) {
	r.Error = ""
	r.Status = Status{}
	if refusal == nil {
		return
	}
	r.Error = refusal.Error()
	if typed, ok := errors.AsType[*apierrors.StatusError](refusal); ok {
		r.Status = Status{Code: int(typed.ErrStatus.Code), Reason: typed.ErrStatus.Reason}
		if details := typed.ErrStatus.Details; details != nil {
			r.Status.Causes = details.Causes
		}
	}
}

// Response gives the request's refusal in the form that an installer's refusals have.
func (r Request) Response() Response {
	return Response{Object: r.Object, Message: r.Error, Code: r.Status.Code, Reason: r.Status.Reason, Causes: r.Status.Causes}
}
