package install

import (
	"context"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// OpenWithInstaller is installers.Open. That package imports this one, so only the external tests can hand it in.
var OpenWithInstaller func(context.Context, *source.Fetcher, spec.Release) (*Package, error)
