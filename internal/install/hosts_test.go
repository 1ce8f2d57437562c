package install

import (
	"fmt"
	"strings"
	"testing"
)

func TestHosts(t *testing.T) {
	for setting, want := range map[string]string{
		"--url=https://api.tide.svc:443/v1":  "api.tide.svc=tide/api",
		"db-0.db.tide.svc.cluster.local":     "db.tide.svc.cluster.local=tide/db",
		"--domain=cluster.local":             "cluster.local=/",
		"http://collector:4317":              "collector=/collector",
		"--redis=cache:6379":                 "cache=/cache",
		"$(NAME)-api.tide.svc":               "",
		"api.$(NAMESPACE).svc":               "",
		"http://localhost:8080":              "",
		"https://example.com/path":           "",
		"# as in api.tide.svc.cluster.local": "",
	} {
		text := fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  key: %q\n", setting)
		var got []string
		for _, h := range Parse(File{Name: "all.yaml", Text: text})[0].Hosts {
			if got = append(got, h.Name+"="+h.Namespace+"/"+h.Service); h.Line != 5 {
				t.Errorf("%s is at line %d", setting, h.Line)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", setting, got, want)
		}
	}
}
