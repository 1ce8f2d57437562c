package spec

import (
	"strings"
	"testing"
)

func TestPart(t *testing.T) {
	checkout := files{
		"mine.tar": "", "base.yaml": "replicas: 1", "own.yaml": "steps: [install, apply: pod.yaml, expect: ready]",
		"matrix.yaml": `
kubernetes: 1.29-1.31
scenarios: [install, ./own.yaml]
clusters: {big: {nodes: 2}}
addons:
  mine:
    chart: chart
    cluster: big
    valuesFiles: base.yaml
    upgradeFrom: old
    smoke: pod.yaml
    images: {a: mine.tar, b: "b:dev"}
    requires: [{manifests: pod.yaml, images: {c: mine.tar}}, ./overlay, {chart: "https://job:token1@r.example/t.tgz"}]
    expect: {apiVersion: v1, kind: Pod, where: "1 < 2"}
    allow: {cause: leftover, why: kept}
    known: {cause: crashloop, why: open}
`}
	part := func(shard, from, to string) Part {
		t.Helper()
		changed := files{}
		for path, text := range checkout {
			changed[path] = strings.ReplaceAll(text, from, to)
		}
		project(t, changed)
		part, err := Selection{Shard: shard}.Part()
		if err != nil {
			t.Fatal(err)
		}
		return part
	}
	whole := part("", "", "")
	equal(t, "unsharded", whole, Part{whole.Digest, 6, 1, 1})
	equal(t, "a shard in another checkout", part("2/3", "token1", "token2"), Part{whole.Digest, 6, 2, 3})
	for from, to := range map[string]string{
		"  mine:": "  other:", "1.29-1.31": "1.30-1.32", "expect: ready": "expect: stable", "replicas: 1": "replicas: 2", "nodes: 2": "nodes: 3",
		"leftover": "restarted", "crashloop": "not-ready", "1 < 2": "1 < 3", "b:dev": "b:next", "t.tgz": "u.tgz",
	} {
		if part("", from, to).Digest == whole.Digest {
			t.Errorf("the digest stays when %q becomes %q", from, to)
		}
	}
	if _, err := (Selection{Shard: "4/3"}).Part(); err == nil {
		t.Error("a wrong shard has a part")
	}
}
