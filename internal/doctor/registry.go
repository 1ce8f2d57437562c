package doctor

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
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
