package debuglog

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/klog/v2"

	"github.com/seatrial/seatrial/internal/redact"
)

func TestEachLineIsRedactedAndNamesItsCell(t *testing.T) {
	const secret = "hunter2 \"canary\""
	for _, on := range []bool{true, false} {
		var log strings.Builder
		redactor := new(redact.Redactor)
		ctx := ForCell(Start(t.Context(), on, &log), "mine", redactor)
		redactor.Learn(secret)
		From(ctx).Debug("own "+secret, "error", errors.New(secret), "text", "a\n::error::b ##[error]c")
		klog.FromContext(ctx).Error(errors.New(secret), "a watch has failed")
		klog.FromContext(ctx).V(8).Info("a body")
		text, lines := log.String(), 0
		if on {
			lines = 2
		}
		counted := strings.Count(text, "\n") == lines && strings.Count(text, "cell=mine") == lines
		if !counted || strings.Contains(text, "canary") || strings.Contains(text, "##[") {
			t.Errorf("with the log on (%t), it has:\n%s", on, text)
		}
	}
}
