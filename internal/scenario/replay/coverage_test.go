// Under the race detector this would only add the providers to what has to be compiled.
//go:build !race

package replay

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/cluster/providers"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestTheRecordingsCoverEachFaultAndProvider(t *testing.T) {
	lines := map[string]string{"a withheld prerequisite": "withhold: true", "an operation that is cut short": "\ncut"}
	for _, fault := range spec.Faults() {
		lines["the fault "+string(fault)] = "inject: " + string(fault)
	}
	for _, provider := range providers.All {
		capabilities, err := json.Marshal(provider.Capabilities)
		if err != nil {
			t.Fatal(err)
		}
		lines["the provider "+provider.Name] = "add /capabilities " + string(capabilities)
	}
	files, _ := filepath.Glob("testdata/*.txtar")
	var recordings strings.Builder
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		recordings.Write(text)
	}
	for what, line := range lines {
		if !strings.Contains(recordings.String(), line+"\n") {
			t.Errorf("no recording has %s", what)
		}
	}
}
