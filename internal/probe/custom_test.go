package probe

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/record"
	"github.com/seatrial/seatrial/internal/trial"
)

func TestAStatusCountsOnceItIsWritten(t *testing.T) {
	for _, c := range []struct {
		fields, status   string
		reported, behind bool
	}{
		{"f:spec", "{observedGeneration: -1}", false, false},
		{"f:status", "{observedGeneration: 2}", true, false},
		{"f:status", "{observedGeneration: 1}", true, true},
		{"f:status", "{observedGeneration: 0}", true, false},
		{"f:status", "{observedGeneration: abc, conditions: none}", true, false},
	} {
		d := install.Parse(install.File{Text: fmt.Sprintf("apiVersion: example.com/v1\nkind: Widget\nstatus: %s\n"+
			"metadata: {name: a, generation: 2, managedFields: [{manager: a, fieldsV1: {%q: {}}}]}", c.status, c.fields)})[0]
		got := readCustom(candidate{trial.Object{Unstructured: d.Object}, evidence.CustomKind{Reporting: evidence.UsualStatus}})
		if got.Reported != c.reported || got.Behind != c.behind {
			t.Errorf("%s %s gives %+v", c.fields, c.status, got)
		}
	}
}

func TestAHeartbeatIsNoChange(t *testing.T) {
	start := time.Unix(100, 0)
	before := evidence.Custom{Changed: start, Conditions: []evidence.Condition{{Type: "Ready", Status: "True", Message: "at 1"}}}
	for status, changed := range map[string]bool{"True": false, "False": true} {
		now := evidence.Custom{Conditions: []evidence.Condition{{Type: "Ready", Status: status, Message: "at 2"}}}
		if follow(&now, before, start.Add(time.Second)); now.Changed.After(start) != changed {
			t.Errorf("Ready=%s changed it at %s", status, now.Changed)
		}
	}
}

func TestOperatorLogs(t *testing.T) {
	var log []record.LogLine
	for i, text := range []string{
		`12:00:01 ERROR Reconciler error {"Widget": {"name":"db"}, "reconcileID": "0c9a1b2e-aaaa-4bbb-8ccc-0123456789ab", "error": "no image"}`,
		`12:00:02 ERROR Reconciler error {"Widget": {"name":"db2"}, "error": "the object has been modified"}`,
		`12:00:03 ERROR Reconciler error {"Widget": {"name":"db"}, "reconcileID": "ffeeddcc-1111-4222-8333-abcdefabcdef", "error": "no image"}`,
		`12:00:04 INFO reconciling widget db`,
		`12:00:05 ERROR Reconciler error {"Namespace": {"name":"seatrial-probe-1b"}, "error": "no such tenant"}`,
	} {
		log = append(log, record.LogLine{Own: true, At: time.Unix(int64(i), 0), Text: text})
	}
	if got := retries(log); len(got) != 1 || got[0].Count != 2 || got[0].Pause != 2*time.Second {
		t.Errorf("the retries are %+v", got)
	}
	if got := linesAbout(evidence.Ref{Kind: "Widget", Name: "db"}, log); !slices.Equal(got, []string{log[0].Text, log[2].Text}) {
		t.Errorf("the lines about db are %q", got)
	}
}
