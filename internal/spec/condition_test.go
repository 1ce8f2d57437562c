package spec

import (
	"strings"
	"testing"
)

func TestCondition(t *testing.T) {
	object := values{"status": values{"state": "Open", "n": int64(2), "conditions": []any{values{"type": "Ready"}}}, "many": make([]any, 300)}
	for _, tc := range []struct {
		text    string
		want    bool
		wantErr string
	}{
		{text: "", want: true},
		{text: "object.status.state == 'Open'", want: true},
		{text: "object.status.state.lowerAscii() == 'closed'"},
		{text: "object.status.n > 1.5", want: true},
		{text: "object.status.conditions.exists(c, c.type == 'Ready')", want: true},
		{text: "object.?spec.?paused.orValue(false)"},
		{text: "object.spec.paused", wantErr: "no such key: spec"},
		{text: "object.status.state", wantErr: "gives string"},
		{text: "object.many.all(a, object.many.all(b, object.many.all(c, a == c)))", wantErr: "cost limit"},
	} {
		c, err := NewCondition(tc.text)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "text", c.String(), tc.text)
		got, err := c.Holds(object)
		if got != tc.want || (err == nil) != (tc.wantErr == "") || err != nil && !strings.Contains(err.Error(), tc.wantErr) {
			t.Errorf("%s gives %t, %v; want %t, %q", tc.text, got, err, tc.want, tc.wantErr)
		}
	}
}
