package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// serveClusters returns a kubeconfig in which "staging" tells its version, 1.33, and "broken" does not.
func serveClusters(t *testing.T) string {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("/staging/version", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"major": "1", "minor": "33", "gitVersion": "v1.33.2"}`)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	config := api.NewConfig()
	for _, name := range []string{"staging", "broken"} {
		config.Clusters[name] = &api.Cluster{Server: server.URL + "/" + name}
		config.Contexts[name] = &api.Context{Cluster: name}
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := clientcmd.WriteToFile(*config, path); err != nil {
		t.Fatal(err)
	}
	return path
}
