package install_test

import (
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
)

func init() { install.OpenWithInstaller = installers.Open }
