package doctor

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/seatrial/seatrial/internal/versions"
)

// registry checks that the registry of the node images answers. A demand to log in is an answer.
func registry(ctx context.Context, o Options) check {
	image := o.nodeImages()[0]
	ref, err := name.ParseReference(image)
	switch {
	case err != nil:
		return check{problem, "registry", err.Error(), "give --node-image or SEATRIAL_NODE_IMAGE a name such as mirror.example/node:{minor}"}
	case o.Offline:
		return check{unknown, "registry", "not asked, since this is offline: runs need what 'seatrial prepare' has fetched", ""}
	case strings.HasPrefix(image, "localhost/"):
		return check{status: unknown, topic: "registry", found: "not asked, since the node images are the engine's own"}
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	host := ref.Context().Registry
	if _, err := transport.Ping(ctx, host, http.DefaultTransport); err != nil {
		return check{problem, "registry", fmt.Sprintf("%s, which has the node images, does not answer: %.300v", host, err),
			"set HTTPS_PROXY here and for the engine, name a mirror with --node-image, or run with --offline"}
	}
	return check{status: fine, topic: "registry", found: host.String() + ", which has the node images, answers"}
}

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
