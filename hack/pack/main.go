// Pack writes stand-ins for the images of the fleet, for a machine that can reach Debian and conda-forge but no registry.
// Each holds a packaged build of the add-on's program, often of another release than its tag says.
// It needs what the lab needs, and runs in the repository's root:
//
//	go run ./hack/pack -out bin/fleet
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	out := flag.String("out", filepath.Join("bin", "fleet"), "the `folder` for the archives")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := packAll(ctx, *out)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func packAll(ctx context.Context, out string) (err error) {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "seatrial-pack-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	debian := []string{"trixie", filepath.Join(scratch, "debian")}
	if _, err := run(ctx, "hack/node/debian.sh", append(debian, debianPackages...)...); err != nil {
		return err
	}
	create := []string{"create", "-qy", "-p", filepath.Join(scratch, "conda"), "--override-channels", "-c", "conda-forge"}
	if _, err := run(ctx, "micromamba", append(create, condaPackages...)...); err != nil {
		return err
	}
	applets, err := run(ctx, filepath.Join(scratch, busybox), "--list")
	if err != nil {
		return err
	}
	packages := os.DirFS(scratch)
	base, err := baseFiles(strings.Fields(applets)).layer(packages)
	if err != nil {
		return err
	}
	for name, image := range images {
		archive := filepath.Join(out, name+".tar")
		if err := image.write(archive, base, packages); err != nil {
			return fmt.Errorf("pack %s: %w", name, err)
		}
		log.Printf("wrote %s", archive)
	}
	return nil
}

func run(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return string(out), nil
}
