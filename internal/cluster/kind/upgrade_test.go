package kind

import (
	"strings"
	"testing"
)

func TestAStaticPodIsRedirected(t *testing.T) {
	got, err := redirected("spec: {containers: [{image: old, command: [kube-scheduler, --leader-elect=false]}]}")
	for _, want := range []string{"- /opt/seatrial/kube-scheduler\n", "--leader-elect=false", "mountPath: /opt/seatrial", "path: /opt/seatrial"} {
		if err != nil || !strings.Contains(got, want) {
			t.Errorf("it lacks %q (%v):\n%s", want, err, got)
		}
	}
	if _, err := redirected("spec: {}"); err == nil {
		t.Error("a pod with no container was taken")
	}
}
