package images

import (
	"context"
	"io"
)

// A Node lends its programs to the probe image, which therefore fits its architecture and needs no download.
type Node struct {
	// Image identifies the node image. The nodes of one image share one probe image.
	Image string
	// Exec runs a command in the node.
	Exec func(ctx context.Context, stdout io.Writer, argv ...string) error
}

// SetNode names one of the nodes that pull from m.
func (m *Mirror) SetNode(node Node) { m.node.Store(&node) }
