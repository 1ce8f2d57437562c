package cli

import (
	"cmp"
	"runtime/debug"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/spf13/cobra"
)

const modulePath = "github.com/seatrial/seatrial"

// stamp is set with -ldflags by a build that has no git history to take the version from.
var stamp string

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print Seatrial's version",
		Example:           "  seatrial version",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return show(cmd, "seatrial "+version()+"\n") },
	}
}

// version is the stamp, or else what the Go toolchain recorded for this module, be it the main one or a dependency.
func version() string {
	if stamp != "" {
		return stamp
	}
	const unknown = "(devel)"
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return unknown
	}
	for _, module := range append(info.Deps, &info.Main) {
		if module.Path == modulePath {
			return cmp.Or(module.Version, unknown)
		}
	}
	return unknown
}

// revision returns the tag or the commit that this program was built from, or "" if it does not know.
func revision() string {
	if v, err := semver.StrictNewVersion(strings.TrimPrefix(version(), "v")); err == nil && v.Prerelease()+v.Metadata() == "" {
		return "v" + v.String()
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return ""
}
