package scenario

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/cluster/clustertest"
)

func TestWhatAProgramFilledInIsExpectedAgain(t *testing.T) {
	current := strings.Replace(web, "containers:", "volumes: [{name: tls, secret: {secretName: tls}}], containers:", 1) +
		"\n---\n{apiVersion: v1, kind: Secret, metadata: {name: tls}}"
	// A program fills the Secret with these, one after each install.
	filling := func(data ...map[string]any) func(*clustertest.Simulator) {
		return func(s *clustertest.Simulator) {
			s.Admit = func(u *unstructured.Unstructured) error {
				if u.GetKind() == "Secret" && u.GetName() == "tls" {
					u.Object["data"], data = data[0], data[1:]
				}
				return nil
			}
		}
	}
	first := map[string]any{"key": "YQ=="}
	for name, c := range map[string]simulation{
		"only once":          {prepare: filling(first, map[string]any{"key": ""}), want: "~state-differs"},
		"with another value": {prepare: filling(first, map[string]any{"key": "Yg=="})},
		"under another key":  {prepare: filling(first, map[string]any{"key-2": "Yg=="})},
	} {
		c.steps = "uninstall"
		c.current = current
		t.Run(name, c.check)
	}
}
