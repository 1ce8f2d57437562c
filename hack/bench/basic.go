package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/internal/cluster"
)

//go:embed plain.sh
var plainScript string

// basic times the basic group on the newest version, and then the script that a maintainer would write for it.
func (b bench) basic(ctx context.Context) error {
	release := b.releases[len(b.releases)-1]
	own, err := b.sample(ctx, "basic", "--k8s", release.String(), "--scenario", "basic")
	if err != nil {
		return err
	}
	fmt.Printf("Seatrial on %s    %s\n", release, own)
	own.stages()
	image := cluster.Options{NodeImage: os.Getenv("SEATRIAL_NODE_IMAGE")}.Image(release)
	var plain float64
	for _, c := range own.Cells {
		seconds, _, err := timed(ctx, "bash", "-c", plainScript, "plain", c.Scenario, image, filepath.Join(b.images, "sample.tar"))
		if err != nil {
			return fmt.Errorf("the plain script for %s: %w", c.Scenario, err)
		}
		fmt.Printf("the plain script    %7.1f s for %s\n", seconds, c.Scenario)
		plain += seconds
	}
	fmt.Printf("ratio %.2f (goal: 3)\n", plain/own.Seconds)
	return nil
}
