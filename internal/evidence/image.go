package evidence

import (
	"slices"

	"github.com/seatrial/seatrial/internal/spec"
)

// Where an image comes from.
const (
	// FromOverride is --image or `images`, and FromArchive is --images.
	FromOverride = "override"
	FromArchive  = "archive"
	FromUpstream = "upstream"
	// FromNode is for an image that the node image came with.
	FromNode    = "node"
	FromNowhere = "missing"
)

// An Image is a container image that the add-on names, and where it comes from.
type Image struct {
	Name   string `json:"name"`
	Origin string `json:"origin,omitempty"`
	From   string `json:"from,omitempty"`
	// Digest is that of its manifest or index, and Config that of its configuration.
	Digest string `json:"digest,omitempty"`
	Config string `json:"config,omitempty"`
	// Aliases are the digests under which the same configuration was served in this cell. A node may report any of them.
	Aliases []string `json:"aliases,omitempty"`
	// Missing says why it cannot be had, and Unreachable why nobody could be asked.
	Missing     string `json:"missing,omitempty"`
	Unreachable string `json:"unreachable,omitempty"`
	// Private says why it cannot be pulled without credentials, and Public is set if it can. Only a release run asks.
	Private string `json:"private,omitempty"`
	Public  bool   `json:"public,omitempty"`
}

// Supplied reports whether the user has given the image to Seatrial.
func (i Image) Supplied() bool { return i.Origin == FromOverride || i.Origin == FromArchive }

// OtherBuild finds a container of the pod that was started from another build than is now served under its image's name.
func (e *Evidence) OtherBuild(p Pod) (Container, Image, bool) {
	for _, c := range p.Containers {
		for _, image := range e.Images {
			known := image.Name == c.Image && image.Digest != "" && c.ImageID != ""
			same := c.ImageID == image.Digest || c.ImageID == image.Config || slices.Contains(image.Aliases, c.ImageID)
			if known && !same && e.Can(spec.PullsFromMirror) {
				return c, image, true
			}
		}
	}
	return Container{}, Image{}, false
}
