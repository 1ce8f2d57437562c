package doctor

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/versions"
)

// stableURL has the newest release of Kubernetes, such as "v1.34.2".
const stableURL = "https://dl.k8s.io/release/stable.txt"

// newer says if Kubernetes has a minor that the table lacks. Without an answer it says nothing, since no run needs one.
func newer(ctx context.Context, o Options, url string) []check {
	if o.Offline {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 64)) // what is cut short does not parse
	stable, err := versions.ParseAny(strings.TrimSpace(string(text)))
	if err != nil || stable[0].Minor <= versions.Latest().Minor {
		return nil
	}
	return []check{{warning, "latest", fmt.Sprintf("Kubernetes %s is out, and latest means %s to this Seatrial", stable[0], versions.Latest()),
		"name it with --k8s " + stable[0].Name() + ", or upgrade Seatrial"}}
}
