package helm4

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
)

func TestFluxRefusesWhatKustomizeDoes(t *testing.T) {
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	renderer := originLabels{install.Target{Release: "mine", Namespace: "own"}}
	if out, err := renderer.Run(bytes.NewBufferString(object)); err != nil || !strings.Contains(out.String(), "fluxcd.io/name: mine") {
		t.Errorf("got %q, %v", out, err)
	}
	for name, text := range map[string]string{"a key twice": object + "data: {a: b, a: c}", "an object twice": object + "---\n" + object} {
		_, err := renderer.Run(bytes.NewBufferString(text))
		if failure, ok := errors.AsType[*install.Error](err); !ok || failure.Kind != evidence.Malformed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheDigestReplacesBuildMetadata(t *testing.T) {
	if got := withDigest("1.2.3-rc.1+up4"); got != "1.2.3-rc.1+0123456789ab" {
		t.Errorf("got %s", got)
	}
}
