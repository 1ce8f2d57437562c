package versions

import (
	"strings"
	"testing"
)

func TestTable(t *testing.T) {
	all := All()
	if len(all) < 23 || all[0].String() != "1.15" || all[len(all)-1] != Latest() {
		t.Fatalf("the table runs %s, with %s as the latest", Set(all), Latest())
	}
	for _, r := range all {
		if !strings.HasPrefix(r.Image, "kindest/node:"+r.Version) || !r.Pinned() && r != Latest() ||
			!strings.HasPrefix(r.Version, "v"+r.String()+".") {
			t.Errorf("%s has version %s and image %s", r, r.Version, r.Image)
		}
		patch := ""
		if r.Minor >= 35 {
			patch = "failCgroupV1: false"
		}
		if r.LegacyMirror != (r.Minor <= 20) || r.NeedsCgroupV1 != (r.Minor < 19) || r.NeedsRoot != (r.Minor < 22) ||
			r.KubeletPatch != patch || (r.KubeadmPatch != "") != (r.Minor >= 23) {
			t.Errorf("wrong settings: %#v", r)
		}
	}
	if all[0].Minor = 99; All()[0].Minor != 15 {
		t.Error("a caller changed the table")
	}
}

func TestBadRows(t *testing.T) {
	image := func(version string) string { return "node:" + version + "@sha256:" + strings.Repeat("0", 64) }
	for text, want := range map[string]string{
		"node:v1.30.0@sha256:0\thosts\tany\t-\t-":                                           "NAME:VERSION@DIGEST",
		image("v1.30.0") + "\thosts\tany":                                                   "number of fields",
		image("v1.30.0") + "\tnew\tany\t-\t-":                                               "legacy or hosts",
		image("v1.30.0") + "\thosts\tv2\t-\t-":                                              "v1, root or any",
		image("v1.30.0") + "\thosts\tany\t-\t-\n" + image("v1.32.0") + "\thosts\tany\t-\t-": "1.32 does not follow 1.30",
	} {
		if _, err := readTable(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("readTable(%q) = %v, want %q", text, err, want)
		}
	}
}
