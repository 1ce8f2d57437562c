package probe

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
)

func TestManyObjectsAreComparedFromOneList(t *testing.T) {
	const path = "/api/v1/namespaces/own/secrets"
	api := &fakeAPI{objects: map[string]string{}}
	var rendered []install.File
	var items []string
	for i := range mostGets + 3 {
		text := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s%d", "namespace": "own"}}`, i)
		rendered = append(rendered, install.File{Text: text})
		if i < mostGets {
			api.objects[fmt.Sprintf("%s/s%d", path, i)] = text
		}
		items = append(items, text)
	}
	api.objects[path] = `{"apiVersion": "v1", "kind": "SecretList", "items": [` + strings.Join(items[:len(items)-1], ",") + `]}`
	c, e := checkOn(t, api, "synced")
	putIn(c.trial, rendered...)
	found, omissions := c.prober.outOfSync(t.Context(), e)
	if len(found) != 1 || !found[0].Missing || found[0].Object.Name != fmt.Sprint("s", mostGets+2) || len(omissions) > 0 {
		t.Errorf("out of sync: %+v; not compared: %+v", found, omissions)
	}
}

func TestAJobThatWillExpireIsOutOfSyncAlready(t *testing.T) {
	for spec, want := range map[string]string{`{"ttlSecondsAfterFinished": 300}`: "5m0s", `{}`: ""} {
		text := `{"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "j", "namespace": "own"}, "spec": ` + spec + `}`
		c, e := checkOn(t, &fakeAPI{objects: map[string]string{"/apis/batch/v1/namespaces/own/jobs/j": text}}, "synced")
		e.Served = append(e.Served, evidence.Resource{APIVersion: "batch/v1", Kind: "Job", Name: "jobs", Namespaced: true})
		putIn(c.trial, install.File{Text: text})
		got := ""
		found, omissions := c.prober.outOfSync(t.Context(), e)
		for _, each := range found {
			got += cmp.Or(each.Expires, "some other difference")
		}
		if got != want || len(omissions) > 0 {
			t.Errorf("%s: out of sync: %+v; not compared: %+v", spec, found, omissions)
		}
	}
}
