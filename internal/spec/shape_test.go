package spec

import "testing"

func TestShapeKey(t *testing.T) {
	equal(t, "the default, spelt out", Shape{Nodes: 1, IPFamily: "ipv4", Domain: "cluster.local", FeatureGates: map[string]bool{}, KubeadmPatches: []string{}}.Key(), "")
	seen := map[string]bool{}
	for _, s := range []Shape{
		{}, {Nodes: 2}, {IPFamily: "ipv6"}, {Domain: "a.test"},
		{FeatureGates: map[string]bool{"A": true, "B": true}}, {FeatureGates: map[string]bool{"A": true, "B": false}},
		{RuntimeConfig: map[string]string{"A": "true"}}, {KubeadmPatches: list("a b")}, {KubeadmPatches: []string{"a b"}},
	} {
		if seen[s.Key()] || s.Key() != (Shape{}).with(s).Key() {
			t.Errorf("the key %q of %+v is taken or unstable", s.Key(), s)
		}
		seen[s.Key()] = true
	}
}
